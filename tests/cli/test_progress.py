import os
import subprocess

import pytest

from docurator.store.review.transaction import lock_worktree
from tests.support import COMMAND, read_until

ERASE_LINE = b"\r\x1b[K"
pytestmark = pytest.mark.skipif(os.name != "posix", reason="requires a pseudo-terminal")


def test_blocked_command_shows_progress_and_erases_it_before_its_output(shop):
    shop.run_command("list", "queue")
    reader, terminal = os.openpty()
    with lock_worktree(shop.open_project()):
        process = subprocess.Popen(
            [COMMAND, "intent", "create", "Ship it", "--json"],
            cwd=shop.root,
            env=os.environ | {"TERM": "xterm"},
            stdin=subprocess.DEVNULL,
            stdout=terminal,
            stderr=terminal,
        )
        output = read_until(reader, b" docurator intent ")
    output += read_until(reader, b'"ok": true')
    assert process.wait() == 0
    assert output.rpartition(ERASE_LINE)[2].startswith(b"{")
    os.close(reader)
    os.close(terminal)
