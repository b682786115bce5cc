"""An asynchronous task that coalesces frequent requests into sequential runs."""

import asyncio
from collections.abc import Awaitable, Callable


class CoalescingTask:
    """Runs `callback` on request. Any number of requests during a run cause one additional run.

    Each run first awaits `delay`. Requests during the delay cause no additional run.
    """

    def __init__(
        self, callback: Callable[[], Awaitable[None]], delay: Callable[[], Awaitable[None]] | None = None
    ) -> None:
        self._callback, self._delay = callback, delay
        self._requested = asyncio.Event()
        self.idle = asyncio.Event()
        self.idle.set()

    def request_run(self) -> None:
        self.idle.clear()
        self._requested.set()

    async def run_forever(self) -> None:
        while True:
            await self._requested.wait()
            if self._delay:
                await self._delay()
            self._requested.clear()
            await self._callback()
            if not self._requested.is_set():
                self.idle.set()
