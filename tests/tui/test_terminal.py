"""End-to-end tests of the installed command in a pseudo-terminal."""

import os
import shlex
import shutil
import subprocess
import time

import pytest

from docurator.store.storage.app_lock import is_app_running
from tests.support import COMMAND
from tests.tui.driver import GLOSSARY


def test_app_without_a_terminal_prints_a_plain_error(shop):
    result = shop.run_command()
    assert (result.returncode, result.stdout) == (1, "")
    assert "The app needs a terminal." in result.stderr
    assert "\x1b" not in result.stderr


@pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")
def test_approve_undo_suspend_edit_and_quit_in_tmux(shop, tmp_path):
    def run_tmux(*arguments):
        command = ["tmux", "-u", "-S", "socket", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True).stdout

    def wait_for_text(expected_text):
        deadline = time.monotonic() + 60
        while expected_text not in (screen := run_tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, screen
            time.sleep(0.03)

    app_command = shlex.join(
        [
            "env",
            "-u",
            "COLUMNS",
            "-u",
            "LINES",
            "EDITOR=sh -c 'stty raw -echo; exit 9'",
            COMMAND,
            "-C",
            str(shop.root),
        ]
    )
    exit_script = 'echo "exit $?"; [ "$was" = "$(stty -g)" ] && echo sound; read end'
    script = f"was=$(stty -g); {app_command}; echo stopped; read go; fg; {exit_script}"
    run_tmux("new-session", "-d", "-x", "60", "-y", "40", "sh", "-mc", script)
    try:
        wait_for_text("Sign-up is by phone")
        assert is_app_running(shop.open_project().location)
        shop.run_command("propose", "term", "Router", "--definition", "Hands a request on.")
        wait_for_text("+ | Router |")
        assert run_tmux("display", "-p", "#{pane_title}") == "(1) docurator · shop\n"
        run_tmux("send-keys", "a")
        wait_for_text("u undo")  # unlike a notice, the footer does not expire
        assert shop.read_file("docs/glossary.md") == GLOSSARY + "| Router | Hands a request on. |\n"
        run_tmux("send-keys", "u")
        wait_for_text("+ | Router |")
        assert shop.read_file("docs/glossary.md") == GLOSSARY
        run_tmux("send-keys", "C-z")
        wait_for_text("stopped")
        run_tmux("send-keys", "Enter")
        wait_for_text("Sign-up is by phone")
        run_tmux("send-keys", "2", "o")
        wait_for_text("ended with status 9")
        run_tmux("send-keys", "C-c")
        wait_for_text("exit 0\nsound")
        assert run_tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{mouse_any_flag}") == "0 1 0\n"
        assert not is_app_running(shop.open_project().location)
    finally:
        run_tmux("kill-session")


def test_app_exits_when_its_terminal_closes_without_a_signal(shop):
    master_fd, slave_fd = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), slave_fd)
    with subprocess.Popen([COMMAND], cwd=shop.root, start_new_session=True, **streams) as process:
        try:
            os.close(slave_fd)
            output = b""
            while b"Cart" not in output:
                output += os.read(master_fd, 65536)
            os.close(master_fd)
            assert process.wait(60) in (0, 1)
        finally:
            process.kill()
