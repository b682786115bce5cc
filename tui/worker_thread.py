"""A thread that runs store jobs sequentially, so that they never block the UI."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

from docurator.store.project import Project

T = TypeVar("T")


class WorkerThread:
    """A job queue with its own clone of the project.

    The thread is a daemon, so a slow job does not delay exit.
    """

    def __init__(self, project: Project) -> None:
        self.project = project.clone_for_thread()
        self._jobs: SimpleQueue[tuple[Callable[[Project], Any], Future[Any]] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._process_jobs, daemon=True)
        self._thread.start()

    def submit_job(self, job: Callable[[Project], T], *, refresh: bool = True) -> asyncio.Future[T]:
        """Queue `job(project)`. If `refresh` is true, refresh the project just before the job starts."""

        def refresh_and_run(project: Project) -> T:
            project.refresh()
            return job(project)

        future: Future[T] = Future()
        self._jobs.put((refresh_and_run if refresh else job, future))
        return asyncio.wrap_future(future)

    def close(self, timeout_seconds: float | None = 0) -> None:
        """Stop the thread, waiting up to `timeout_seconds` for queued jobs (indefinitely if None)."""
        self._jobs.put(None)
        self._thread.join(timeout_seconds)

    def _process_jobs(self) -> None:
        while queue_item := self._jobs.get():
            job, future = queue_item
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job(self.project))
                except Exception as error:
                    future.set_exception(error)
