"""Keep the panes synchronized with the files.

Files load first because that is fast; the git analyses and the checks follow.
"""

import asyncio
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Protocol

from docurator.store.core.dates import get_today
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.workspace.branch import get_branch
from docurator.store.workspace.file_kinds import SETTING_BY_KIND
from docurator.tui import analysis_process, background_jobs, watcher
from docurator.tui.change_bursts import BurstDetector
from docurator.tui.coalescing_task import CoalescingTask
from docurator.tui.error_handling import make_error_diagnostic, normalize_error
from docurator.tui.keys import PANES
from docurator.tui.panes.list_model import ListModel
from docurator.tui.subprocess_job import run_in_subprocess
from docurator.tui.worker_thread import WorkerThread
lazy from docurator.store.freshness.verification_results import load_gate_runs
lazy from docurator.store.markdown.document import Document
lazy from docurator.store.markdown.incremental_parser import IncrementalParser
lazy from docurator.store.sources.glossary import reader as glossary_reader
lazy from docurator.tui.panes import (
    board,
    checks,
    decisions,
    glossary,
    glossary_preview,
    history,
    queue,
    skills,
)

_PANES_BY_TOPIC = {
    watcher.STATE: ("queue", "glossary", "decisions", "skills", "history"),
    watcher.OTHER_WORKTREE: ("glossary", "decisions", "board"),
    watcher.HOOKS: ("checks",),
    watcher.INTENTS: ("history", "decisions"),
    "glossary": ("glossary",),
    "decisions": ("decisions",),
    **dict.fromkeys(("board", "plans", "lessons"), ("board",)),
    **dict.fromkeys(("skills", "rules", "protocol"), ("skills",)),
}
_PANES_BY_ANALYSIS = {
    "freshness": ("skills", "decisions", "glossary", "board", "queue"),
    "loading": ("skills",),
    "repair_ids": ("queue",),
    "lag": ("board",),
    "note_claims": ("board",),
    "report": ("checks",),
    "dependency_paths": (),
}
_INITIAL_LOAD_SECONDS = 0.02
_DEBOUNCE_SECONDS = 0.1
_PREVIEW_DELAY_SECONDS = 0.1
_PROGRESS_DELAY_SECONDS = 1.0
_MAX_COOLDOWN_SECONDS = 5.0
_POLL_INTERVAL_SECONDS = 40.0
_MAX_PRELOAD_BYTES = 400_000


class Display(Protocol):
    def show_model(self, name: str, model: ListModel) -> None: ...
    def show_progress(self, name: str, progress: str) -> None: ...
    def show_analysis_progress(self, progress: str) -> None: ...
    def show_git_status(self, branch: str, operation: str) -> None: ...
    def show_error(self, error: Exception) -> None: ...


def _get_pane_loader(name: str) -> Callable[[Project, analysis_process.AnalysisResults], ListModel]:
    match name:
        case "queue":
            return queue.load_pane
        case "glossary":
            return glossary.load_pane
        case "decisions":
            return decisions.load_pane
        case "board":
            return board.load_pane
        case "skills":
            return skills.load_pane
        case "history":
            return history.load_pane
        case "checks":
            return checks.load_pane
    raise KeyError(name)


def _load_model(
    name: str,
    analysis_results: analysis_process.AnalysisResults,
    on_progress: Callable[[str], object],
    project: Project,
) -> ListModel:
    def report_progress(_: str, completed_count: int, total_count: int) -> None:
        if completed_count:
            on_progress(f"{completed_count:,}/{total_count:,}")

    project.cache.on_progress = report_progress
    try:
        model = _get_pane_loader(name)(project, analysis_results)
    except Exception as error:
        model = ListModel((), [make_error_diagnostic(error)])
    return model


def _load_glossary_preview(project: Project) -> ListModel | None:
    return glossary_preview.load_preview(project) if project.list_paths("glossary") else None


def _read_gate_runs(project: Project) -> object:
    return load_gate_runs(project)


def _compute_signature(project: Project) -> object:
    """Return a value that changes when a memory file, the queue or the date changes."""
    with suppress(DocuratorError):
        files = project.list_paths("depends", "folder", *SETTING_BY_KIND)
        return get_today(), project.cache.compute_signature(files), get_branch(project.location)
    return None


class Loader:
    def __init__(self, project: Project, display: Display, is_first_run: bool) -> None:
        self._is_first_run = is_first_run
        self._root, self._display = project.root, display
        self._location = project.location
        self._loop = asyncio.get_running_loop()
        self._read_worker, self._auxiliary_worker = WorkerThread(project), WorkerThread(project)
        self._read_worker.project.reparse_document = self._reparse_document
        self._incremental_parser: IncrementalParser | None = None
        self._watcher = watcher.Watcher(
            project.location, partial(self._schedule_callback, self.handle_changes)
        )
        self._stale_panes: list[str] = []
        self._needs_refresh, self._is_polling = True, False
        self._gate_runs: object = None
        self._next_analysis_time = 0.0
        self._has_loaded_glossary = False
        self.bursts = BurstDetector()
        self._analysis_process: analysis_process.AnalysisProcess | None = None
        # Loading pauses until the first frame is painted, so that the two do not compete for the CPU.
        self.ready_to_paint, self.painted = asyncio.Event(), asyncio.Event()
        self.analysis_results = analysis_process.AnalysisResults()
        self.load_task, self.scan_task, self.analysis_task = (
            CoalescingTask(self._load_stale_panes),
            CoalescingTask(self._run_scan, self._wait_until_idle),
            CoalescingTask(self._run_analysis, self._wait_for_cooldown),
        )
        self.reload_panes(PANES)  # this starts the watcher, whose first event requests a scan

    def _reparse_document(self, document: Document) -> Document:
        self._incremental_parser = self._incremental_parser or IncrementalParser()
        return self._incremental_parser(document)

    def _preload_parser(self, project: Project) -> None:
        """Import the parser and parse the glossary, so that the first save is as fast as later ones."""
        with suppress(DocuratorError):
            for path in project.list_paths("glossary")[:1]:
                _ = glossary_reader.read_glossary
                if len(project.read_bytes(path) or b"") < _MAX_PRELOAD_BYTES:
                    _ = self._reparse_document(project.load_document(path)).blocks

    def _schedule_callback(self, callback: Callable[..., object], *arguments: object) -> None:
        with suppress(RuntimeError):  # the event loop is closed
            self._loop.call_soon_threadsafe(callback, *arguments)

    async def run_tasks(self) -> None:
        tasks = (self.load_task, self.scan_task, self.analysis_task)
        await asyncio.gather(*(task.run_forever() for task in tasks), self._poll_files())

    def close(self) -> None:
        if self._analysis_process:
            self._analysis_process.kill_process()
        self._watcher.stop()
        self._read_worker.close()
        self._auxiliary_worker.close()

    @property
    def is_watching(self) -> bool:
        return self._watcher.has_started

    def reload_panes(self, panes: Iterable[str]) -> None:
        """Schedule a reload of `panes`, ahead of any panes that are already queued."""
        self._stale_panes = list(dict.fromkeys([*panes, *self._stale_panes]))
        self._needs_refresh = True
        self.load_task.request_run()

    def handle_changes(self, topics: set[str]) -> None:
        priority_panes = [pane for topic in sorted(topics) for pane in _PANES_BY_TOPIC.get(topic, ())]
        file_topics = topics - {watcher.STATE, watcher.HOOKS, watcher.OTHER_WORKTREE}
        self.reload_panes([*priority_panes, *(PANES if file_topics else ())])
        if file_topics - {watcher.LAYOUT}:
            self.bursts.record_change(time.monotonic())
        if file_topics:
            self.scan_task.request_run()
            self.analysis_task.request_run()

    def refresh_if_idle(self) -> None:
        """Reload and analyze again, unless an analysis is running or finished recently.

        Called when the terminal regains focus, because not every source file is watched.
        """
        if self.analysis_task.idle.is_set() and time.monotonic() - self._next_analysis_time > 5:
            self.handle_changes({watcher.LAYOUT})

    async def _start_first_run(self) -> None:
        """Without a cache, loading is slow: paint, preview a large glossary, then load the rules first."""
        self.ready_to_paint.set()
        await self.painted.wait()
        self._has_loaded_glossary = True
        self._stale_panes.sort(key=lambda name: name not in ("queue", "skills"))
        self._needs_refresh = False  # the preview's job refreshes
        await self._show_glossary_preview(self._read_worker)

    async def _load_stale_panes(self) -> None:
        if not self.painted.is_set() and self._is_first_run:
            await self._start_first_run()
        start_time = time.monotonic()
        while self._stale_panes:
            name, refresh, self._needs_refresh = self._stale_panes.pop(0), self._needs_refresh, False
            job = partial(
                _load_model,
                name,
                self.analysis_results,
                partial(self._schedule_callback, self._display.show_progress, name),
            )
            model = self._read_worker.submit_job(job, refresh=refresh)
            if name == "glossary" and not self._has_loaded_glossary:
                self._has_loaded_glossary = True
                await asyncio.wait([model], timeout=_PREVIEW_DELAY_SECONDS)
                if not model.done():
                    await self._show_glossary_preview(self._auxiliary_worker)
            self._display.show_model(name, await model)
            if not self._stale_panes or (
                name != "queue" and time.monotonic() - start_time > _INITIAL_LOAD_SECONDS
            ):
                self.ready_to_paint.set()
                await self.painted.wait()
        if self._watcher.error and not self._is_polling:
            self._is_polling = True
            fix = "They are polled every few seconds instead. On Linux, raise fs.inotify.max_user_watches."
            self._display.show_error(
                DocuratorError("NO_WATCH", f"The files cannot be watched: {self._watcher.error}.", fix)
            )
        with suppress(DocuratorError, OSError):  # the panes already show the error
            git_status = await self._read_worker.submit_job(
                lambda project: (get_branch(project.location), project.location.get_git_operation()),
                refresh=False,
            )
            self._display.show_git_status(*git_status)
            self._watcher.dependency_paths = self.analysis_results.dependency_paths
            list_directories = partial(
                watcher.list_watch_directories, dependency_paths=self.analysis_results.dependency_paths
            )
            self._watcher.set_directories(await self._read_worker.submit_job(list_directories, refresh=False))
            previous_runs, self._gate_runs = (
                self._gate_runs,
                await self._read_worker.submit_job(_read_gate_runs, refresh=False),
            )
            if previous_runs != self._gate_runs:
                self.analysis_task.request_run()

    async def _show_glossary_preview(self, worker: WorkerThread) -> None:
        with suppress(Exception):  # the full load reports the error
            if preview := await worker.submit_job(_load_glossary_preview):
                self._display.show_model("glossary", preview)

    async def _wait_until_idle(self) -> None:
        """Wait until a series of saves has ended, so that no subprocess competes with their reloads."""
        request_time = time.monotonic()
        await asyncio.sleep(_DEBOUNCE_SECONDS)
        while delay_seconds := self.bursts.compute_delay(time.monotonic(), request_time):
            await asyncio.sleep(delay_seconds)
        await self.load_task.idle.wait()

    async def _wait_for_cooldown(self) -> None:
        await asyncio.sleep(max(self._next_analysis_time - time.monotonic(), 0))
        await self._wait_until_idle()

    async def _run_scan(self) -> None:
        try:
            await run_in_subprocess(self._root, background_jobs.scan_external_edits)
        except Exception as error:
            if normalize_error(error).code != "BAD_SETTINGS":
                self._display.show_error(error)
        self.reload_panes(["queue"])

    async def _run_analysis(self) -> None:
        """Run the analyses and reload the affected panes.

        Each run is followed by a delay of the same duration (up to a maximum), so that frequent file
        changes cannot saturate a CPU core.
        """
        start_time = time.monotonic()
        self._analysis_process = process = analysis_process.AnalysisProcess(self._root)
        for step_number, field in enumerate(analysis_process.FIELDS, 1):
            progress_timer = self._loop.call_later(
                start_time + _PROGRESS_DELAY_SECONDS - time.monotonic(),
                self._display.show_analysis_progress,
                f"analyzing {step_number}/{len(analysis_process.FIELDS)}",
            )
            try:
                analysis_results = await asyncio.to_thread(
                    process.receive_result, field, self.analysis_results
                )
            finally:
                progress_timer.cancel()
            if analysis_results != self.analysis_results:
                self.analysis_results = analysis_results
                self.reload_panes(_PANES_BY_ANALYSIS[field])
        self._display.show_analysis_progress("")
        await asyncio.to_thread(process.kill_process)
        self._next_analysis_time = time.monotonic() + min(
            time.monotonic() - start_time, _MAX_COOLDOWN_SECONDS
        )

    async def _poll_files(self) -> None:
        """Poll for changes, using about 0.05% of a CPU core.

        Some file systems emit no events, and the displayed ages need updating.
        """
        await self._wait_until_idle()
        await self._auxiliary_worker.submit_job(self._preload_parser)
        signature, interval_seconds = None, _POLL_INTERVAL_SECONDS
        while True:
            await asyncio.sleep(interval_seconds / 20 if self._watcher.error else interval_seconds)
            start_time = time.process_time()
            previous_signature, signature = signature, await self._read_worker.submit_job(_compute_signature)
            interval_seconds = max(_POLL_INTERVAL_SECONDS, 2000 * (time.process_time() - start_time))
            if previous_signature in (None, signature):
                self.reload_panes(
                    [
                        "queue",
                        "checks",
                        *_PANES_BY_TOPIC[watcher.OTHER_WORKTREE] * self._location.has_linked_worktrees(),
                    ]
                )
            else:
                self.handle_changes({watcher.LAYOUT})
