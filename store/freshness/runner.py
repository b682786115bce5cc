"""Run a project command with streamed output, a timeout and cancellation, leaving no child running."""

import codecs
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import IO, NamedTuple

import psutil

TIMED_OUT, NOT_STARTED, CANCELLED = 124, 127, 130
_MAX_OUTPUT_CHARACTERS = 20_000
_POLL_SECONDS = 0.05
_TAKES_ARGUMENTS = re.compile(r"\$\{?[@*1-9]")
# An argument appended after these would be a separate command, a comment or a syntax error.
_COMMAND_TERMINATOR = re.compile(r"(?:[;&|)\\]|(?:^|[\s;])(?:fi|done|esac|\}))$|(?:^|\s)#[^\n'\"]*$")


class ProcessResult(NamedTuple):
    status: int  # shell convention: 128 plus the signal number if a signal ended it
    seconds: float
    output: str  # the tail of stdout and stderr, merged
    timed_out: bool = False
    cancelled: bool = False


def _build_argv(command: str, arguments: Sequence[str]) -> list[str]:
    """Return the argv for `command`. `arguments` are passed as `"$@"`, so the shell never parses them."""
    command, shell = command.strip().removesuffix(";"), shutil.which("sh")
    if not shell:
        return [*shlex.split(command), *arguments]
    if arguments and not _TAKES_ARGUMENTS.search(command) and not _COMMAND_TERMINATOR.search(command):
        command += ' "$@"'
    return [shell, "-c", command, "docurator", *arguments]


def run_command(
    command: str,
    working_directory: str,
    timeout_seconds: float,
    arguments: Sequence[str] = (),
    *,
    on_output: Callable[[str], None] | None = None,
    cancel: threading.Event | None = None,
    variables: Mapping[str, str] | None = None,
) -> ProcessResult:
    """Run `command` and block until it exits. `on_output` receives raw text chunks on another thread.

    This does not check permission: the caller must consult `allowlist` first.
    """
    start_time, cancel = time.monotonic(), cancel or threading.Event()
    output_tail = [""]

    def handle_output(text: str) -> None:
        output_tail[0] = (output_tail[0] + text)[-_MAX_OUTPUT_CHARACTERS:]
        if on_output and text:
            with suppress(OSError):  # a closed output stream must not block the command
                on_output(text)

    try:
        process = subprocess.Popen(
            _build_argv(command, arguments),
            cwd=working_directory,
            env={"PYTHONUNBUFFERED": "1", **os.environ, **(variables or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        handle_output(f"The command could not be started: {error}\n")
        return ProcessResult(NOT_STARTED, 0.0, output_tail[0])
    reader_thread = threading.Thread(
        target=_forward_output, args=(process.stdout, handle_output), daemon=True
    )
    descendants: set[psutil.Process] = set()
    try:
        reader_thread.start()
        while (
            process.poll() is None and not cancel.is_set() and time.monotonic() - start_time < timeout_seconds
        ):
            # collect on every poll: a child may leave the process group and be reparented
            with suppress(psutil.Error):
                descendants.update(psutil.Process(process.pid).children(recursive=True))
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
        status = process.poll()
    finally:
        _terminate_process_tree(process, descendants)
    reader_thread.join(2)
    elapsed_seconds = time.monotonic() - start_time
    if status is not None:
        return ProcessResult(status if status >= 0 else 128 - status, elapsed_seconds, output_tail[0])
    was_cancelled = cancel.is_set()
    return ProcessResult(
        CANCELLED if was_cancelled else TIMED_OUT,
        elapsed_seconds,
        output_tail[0],
        not was_cancelled,
        was_cancelled,
    )


def _forward_output(stream: IO[bytes], handle_output: Callable[[str], None]) -> None:
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    with stream:
        while data := stream.read(65536):
            handle_output(decoder.decode(data))
    handle_output(decoder.decode(b"", final=True))


def _terminate_process_tree(process: subprocess.Popen[bytes], processes: set[psutil.Process]) -> None:
    """Terminate `process` and its descendants, then kill any that remain after one second."""
    if process.poll() is None:
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            processes |= {parent, *parent.children(recursive=True)}
    for tree_process in processes:
        with suppress(psutil.Error):
            tree_process.terminate()
    deadline = time.monotonic() + 1
    while any(map(_is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.01)
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    for tree_process in processes:
        with suppress(psutil.Error):
            tree_process.kill()
    process.wait()


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
