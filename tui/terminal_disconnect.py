"""Exit the app when its terminal disconnects, even if no signal is delivered.

Otherwise Textual busy-loops on the closed input, and blocks forever after its writer thread fails.
"""

import os
import select
import threading
import time
from collections.abc import Callable
from contextlib import suppress

# for pending verdict writes; an interrupted write is rolled back at the next start
_GRACE_SECONDS = 10


def register_disconnect_handler(on_disconnect: Callable[[], object]) -> None:
    if hasattr(select, "poll"):  # Windows terminates a process when its console closes
        threading.Thread(target=_wait_for_disconnect, args=(on_disconnect,), daemon=True).start()


def _wait_for_disconnect(on_disconnect: Callable[[], object]) -> None:
    poller = select.poll()
    poller.register(0, select.POLLHUP)
    if poller.poll()[0][1] & select.POLLHUP:
        for file_descriptor in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), file_descriptor)
        with suppress(RuntimeError):  # the event loop is already closed
            on_disconnect()
        time.sleep(_GRACE_SECONDS)
        os._exit(1)
