"""Store access for actions: reads and writes on worker threads, and confirmation dialogs."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from typing import Any, TypeVar

from textual.app import App

from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.tui.styled_text import Line, build_line
from docurator.tui.worker_thread import WorkerThread
lazy from docurator.store.review.verdicts import CONFIRMABLE_CODES
lazy from docurator.tui.screens.dialog import Dialog
lazy from docurator.tui.screens.prompts import QuestionDialog

T = TypeVar("T")


class Cancelled(Exception):
    """The user dismissed a dialog, which aborts the action that opened it."""


class Session:
    def __init__(self, app: App[Any], project: Project, on_write: Callable[[], object]) -> None:
        self._app, self.project, self._on_write = app, project, on_write
        self._read_worker, self._write_worker = WorkerThread(project), WorkerThread(project)
        self._search_worker = WorkerThread(project)
        self._last_write: asyncio.Future[Any] | None = None
        self._always_confirmed: set[tuple[str, str]] = set()

    def close(self) -> None:
        """Stop the workers, blocking until all queued verdicts are written."""
        self._read_worker.close()
        self._search_worker.close()
        self._write_worker.close(timeout_seconds=None)

    async def run_read(self, job: Callable[[Project], T]) -> T:
        """Run the read-only `job` after all pending writes have finished."""
        if self._last_write and not self._last_write.done():
            await asyncio.wait([self._last_write])
        return await self._read_worker.submit_job(job)

    async def run_search(self, job: Callable[[Project], T]) -> T:
        """Run the read-only `job`, which may rebuild the search index, without delaying other reads."""
        return await self._search_worker.submit_job(job)

    async def run_write(self, job: Callable[[Project], T]) -> T:
        self._last_write = future = self._write_worker.submit_job(job)
        try:
            return await asyncio.shield(future)
        finally:
            self._on_write()

    async def retry_with_confirmation(self, attempt: Callable[[Collection[str]], Awaitable[T]]) -> T:
        """Run `attempt(confirmed_codes)`, retrying after each overridable error that the user confirms."""
        confirmed_codes: set[str] = set()
        while True:
            try:
                return await attempt(confirmed_codes)
            except DocuratorError as error:
                if error.code not in CONFIRMABLE_CODES or error.code in confirmed_codes:
                    raise
                await self._confirm_override(error)
                confirmed_codes.add(error.code)

    async def _confirm_override(self, error: DocuratorError) -> None:
        """Ask the user to override `error`, and raise `Cancelled` if they decline.

        After a branch switch every proposal raises the same error, so `Y` confirms it for all proposals from
        that branch.
        """
        question = (error.message, error.fix)
        if not error.details.get("for_all"):
            await self.require_confirmation(error.fix, build_line(error.message))
        elif question not in self._always_confirmed:
            answers = {"y": "yes", "Y": "yes, and stop asking", "n": "no"}
            answer = await self.show_dialog(QuestionDialog(error.fix, [build_line(error.message)], answers))
            if answer == "n":
                raise Cancelled
            if answer == "Y":
                self._always_confirmed.add(question)

    async def write_with_confirmation(self, job: Callable[[Project, Collection[str]], T]) -> T:
        return await self.retry_with_confirmation(
            lambda confirmed_codes: self.run_write(lambda project: job(project, confirmed_codes))
        )

    async def show_dialog(self, dialog: Dialog[T]) -> T:
        answer = await self._app.push_screen_wait(dialog)
        if answer is None:
            raise Cancelled
        return answer

    async def require_confirmation(self, question: str, *lines: Line, confirm_label: str = "yes") -> None:
        """Show `question`, and raise `Cancelled` unless the user presses `y`."""
        if await self.show_dialog(QuestionDialog(question, lines, {"y": confirm_label, "n": "no"})) != "y":
            raise Cancelled
