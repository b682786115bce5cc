import io
import json
import sys

import pytest

from docurator.cli import hooks
from docurator.store.storage.app_lock import AppLock
from tests.store.agents.hosts import FILES, Agent


@pytest.fixture
def shop(repo):
    repo.commit_files(FILES)
    return repo


@pytest.fixture
def app_lock(shop):
    with AppLock(shop.open_project().location):
        yield


@pytest.fixture
def invoke_hook(shop, monkeypatch, capsys):
    """Return a function that calls the hook entry point in-process with `data` as standard input."""
    monkeypatch.setattr(hooks, "_ANALYSIS_TIMEOUT", 600)  # results must not depend on the machine's load

    def invoke_with_bytes(host, data):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        assert hooks.run([host], str(shop.root)) == 0
        return json.loads(capsys.readouterr().out)

    return invoke_with_bytes


@pytest.fixture
def make_agent(shop, invoke_hook):
    def send_payload(host, payload):
        return invoke_hook(host, json.dumps(payload).encode())

    return lambda host="claude", session="s1", repo=shop: Agent(repo, host, session, send_payload)
