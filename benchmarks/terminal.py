"""Run a process in a pseudo-terminal and observe its output."""

import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import time
from collections.abc import Sequence
from pathlib import Path

_ESCAPE_SEQUENCE = re.compile(rb"\x1b\[[0-9;?<>=$ ]*[A-Za-z]")


class Terminal:
    def __init__(self, command: Sequence[str], directory: Path, columns: int = 120, rows: int = 40) -> None:
        self._master_fd, slave_fd = os.openpty()
        fcntl.ioctl(slave_fd, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        self._output = b""
        self.start_time = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            cwd=directory,
            env=os.environ | {"TERM": "xterm-256color"},
            stdin=slave_fd,
            stdout=slave_fd,
            stderr=slave_fd,
            start_new_session=True,
        )
        os.close(slave_fd)

    def __enter__(self) -> Terminal:
        return self

    def __exit__(self, *_: object) -> None:
        if self.process.poll() is None:
            os.killpg(self.process.pid, 9)
        self.process.wait()
        os.close(self._master_fd)

    def _read_output(self, timeout_seconds: float) -> bool:
        if not select.select([self._master_fd], [], [], max(timeout_seconds, 0))[0]:
            return False
        try:
            self._output += os.read(self._master_fd, 1 << 20)
        except OSError:
            raise RuntimeError(f"The process exited: {self.get_text()[-3000:]}") from None
        return True

    def get_text(self) -> str:
        return _ESCAPE_SEQUENCE.sub(b"", self._output).decode(errors="replace")

    def wait_for_text(self, text: str = "", timeout_seconds: float = 300) -> float:
        """Wait until the output since the last wait contains `text`, and return the `perf_counter` time.

        An empty `text` matches any output.
        """
        deadline = time.perf_counter() + timeout_seconds
        while not self._output or text not in self.get_text():
            if not self._read_output(deadline - time.perf_counter()):
                raise TimeoutError(f"{text!r} did not appear before the timeout: {self.get_text()[-3000:]}")
        self._output = b""
        return time.perf_counter()

    def wait_for_silence(self, silence_seconds: float = 0.3) -> None:
        """Wait until there has been no output for `silence_seconds`."""
        while self._read_output(silence_seconds):
            self._output = self._output[-3000:]
        self._output = b""

    def drain_output(self, duration_seconds: float) -> None:
        """Read output for `duration_seconds`, so that the process never blocks on a full terminal buffer."""
        deadline = time.perf_counter() + duration_seconds
        while time.perf_counter() < deadline and self._read_output(deadline - time.perf_counter()):
            self._output = self._output[-3000:]

    def press_keys(self, keys: str) -> float:
        press_time = time.perf_counter()
        os.write(self._master_fd, keys.encode())
        return press_time
