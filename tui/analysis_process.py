"""The slow analyses: freshness, repairs, board lag and checks.

They run in a short-lived subprocess. On a thread they would compete with the UI for the GIL, and their memory
would not be released.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple
lazy import gc
lazy import pickle
lazy import subprocess

from docurator.store.core.actor import Actor
from docurator.store.core.entries import Diagnostic
from docurator.store.core.errors import DocuratorError
from docurator.store.freshness.model import Freshness
from docurator.store.loading.model import LoadingSummary
from docurator.store.project import Project
from docurator.store.workspace.location import locate_project
from docurator.store.workspace.subprocesses import build_module_command, lower_priority
from docurator.tui.error_handling import make_error_diagnostic
lazy from docurator.store.agents.context_report import build_context_report
lazy from docurator.store.checks import Report, check_project
lazy from docurator.store.freshness import build_report
lazy from docurator.store.history.board_lag import BoardLag, compute_board_lag
lazy from docurator.store.loading.context import list_loaded_files
lazy from docurator.store.loading.tree import WorkTree
lazy from docurator.store.repairs.proposals import sync_repairs
lazy from docurator.store.review.validation import validate_pending_proposals
lazy from docurator.store.sessions.failures import add_failure_evidence
lazy from docurator.store.sessions.notes import find_stale_claims, list_notes

# Aliases keep the imports lazy in `NamedTuple` fields.
type _OptionalLag = BoardLag | None
type _OptionalReport = Report | None


class AnalysisResults(NamedTuple):
    """The analysis results. `failures` maps the name of each field that failed to its diagnostic."""

    freshness: dict[str, Freshness] = {}  # noqa: RUF012
    loading: LoadingSummary = LoadingSummary()
    repair_ids: tuple[str, ...] | None = None  # None until the claims of the queue have been resolved
    lag: _OptionalLag = None
    report: _OptionalReport = None
    note_claims: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    dependency_paths: frozenset[str] = frozenset()  # the files that these results depend on
    failures: dict[str, Diagnostic] = {}  # noqa: RUF012

    def filter_freshness(self, kind: str) -> dict[str, Freshness]:
        return {
            path: file_freshness
            for path, file_freshness in self.freshness.items()
            if file_freshness.kind == kind
        }

    def list_diagnostics(self, field: str) -> list[Diagnostic]:
        return [self.failures[field]] if field in self.failures else []


def _analyze_freshness(project: Project) -> dict[str, Freshness]:
    return {
        key: freshness
        for key, freshness in add_failure_evidence(project, build_report(project)).items()
        if freshness.kind != "decision" or freshness.state != "undated"
    }


def _summarize_loading(project: Project) -> LoadingSummary:
    contexts = build_context_report(project)
    always_tokens = max((context.always_tokens for context in contexts), default=0)
    return LoadingSummary(always_tokens, list_loaded_files(WorkTree(project), contexts))


def _queue_repairs(project: Project) -> tuple[str, ...]:
    """Update the queued repairs, and cache the claims of the other proposals for the Queue pane."""
    validate_pending_proposals(project)
    with suppress(DocuratorError):  # the Skills and Checks panes show the cause, and the stale claims
        return tuple(proposal.id for proposal in sync_repairs(project))
    return ()


def _measure_board_lag(project: Project) -> BoardLag | None:
    return compute_board_lag(project)


def _run_checks(project: Project) -> Report:
    return check_project(project)


def _find_stale_notes(project: Project) -> dict[str, tuple[str, ...]]:
    return find_stale_claims(project, list_notes(project))


def _list_dependency_paths(project: Project) -> frozenset[str]:
    """Return the paths that the analyses read, excluding memory files, which are always watched."""
    paths = {path.replace(os.sep, "/") for path in project.cache.list_accessed_paths()}
    paths -= {*project.list_paths("directory", "document", "record")}
    excluded_directories = {"..", ".git", ".intent", "node_modules"}
    return frozenset(path for path in paths if not excluded_directories.intersection(path.split("/")))


_ANALYSES: dict[str, Callable[[Project], Any]] = {
    "loading": _summarize_loading,
    "freshness": _analyze_freshness,
    "repair_ids": _queue_repairs,
    "lag": _measure_board_lag,
    "report": _run_checks,
    "note_claims": _find_stale_notes,
    "dependency_paths": _list_dependency_paths,
}
FIELDS = tuple(_ANALYSES)


def _iter_results(project: Project) -> Iterator[tuple[Any, Diagnostic | None]]:
    for field, analyze in _ANALYSES.items():
        try:
            yield analyze(project), None
        except Exception as error:
            yield AnalysisResults._field_defaults[field], make_error_diagnostic(error)


class AnalysisProcess:
    """One run of the analysis subprocess."""

    def __init__(self, root: str) -> None:
        self._process = subprocess.Popen(
            build_module_command(__name__, root),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        lower_priority(self._process.pid)

    def receive_result(self, field: str, previous_results: AnalysisResults) -> AnalysisResults:
        """Block until the next result arrives, and return `previous_results` with `field` updated.

        Results arrive in the order of `FIELDS`, so `field` must be the next one.
        """
        assert self._process.stdout
        try:
            result, failure = pickle.load(self._process.stdout)
        except EOFError, pickle.UnpicklingError:
            result, failure = (
                getattr(previous_results, field),
                make_error_diagnostic(RuntimeError("the analysis process exited without a result")),
            )
        failures = {
            name: diagnostic for name, diagnostic in previous_results.failures.items() if name != field
        }
        return previous_results._replace(
            **{field: result}, failures=failures | ({field: failure} if failure else {})
        )

    def kill_process(self) -> None:
        self._process.kill()
        self._process.wait()
        if self._process.stdout:
            self._process.stdout.close()


def _write_results(root: str) -> None:
    gc.set_threshold(50_000)
    for result in _iter_results(Project(locate_project(root), Actor.SCRIPT)):
        pickle.dump(result, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _write_results(sys.argv[1])
