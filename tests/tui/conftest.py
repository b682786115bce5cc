from functools import partial

import pytest
import watchfiles

from docurator.store.review import external_edits
from docurator.tui import change_bursts, loader, selection_guard
from docurator.tui.actions import review
from docurator.tui.screens import main
from tests.tui.driver import SHOP
from tests.tui.watch_sentinel import record_reported_paths

_LONGER_THAN_A_TEST_SECONDS = 3600


@pytest.fixture(autouse=True)
def disable_timers(monkeypatch):
    """Make the screen independent of elapsed time. Without polling, a missed file event fails its test."""
    monkeypatch.setattr(watchfiles, "watch", partial(record_reported_paths, watchfiles.watch))
    monkeypatch.setattr(loader, "_POLL_INTERVAL_SECONDS", _LONGER_THAN_A_TEST_SECONDS)
    monkeypatch.setattr(main, "_NOTICE_SECONDS", _LONGER_THAN_A_TEST_SECONDS)
    monkeypatch.setattr(loader, "_MAX_COOLDOWN_SECONDS", 0)
    monkeypatch.setattr(change_bursts, "_MAX_GAP_SECONDS", 0)
    for module in (selection_guard, review):
        monkeypatch.setattr(module, "REACTION_SECONDS", 0)


@pytest.fixture(autouse=True)
def stub_editor(scratch_home, monkeypatch):
    monkeypatch.setenv("EDITOR", "false")


@pytest.fixture
def shop(repo):
    """Return a small project after one scan, so that its content is the accepted baseline."""
    repo.commit_files(SHOP)
    external_edits.scan_worktrees(repo.open_project())
    return repo
