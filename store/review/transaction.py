"""The only writer of user files: lock, re-read, journal, replace.

The whole plan is saved in the worktree before any file is modified. The journal row is the commit point: if a
crash leaves a saved plan without one, the next holder of the lock recovers it (see `recovery`).
"""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress

from docurator.store.core import limits
from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.review.effects import AppendOnly, Effect, get_journal_role
from docurator.store.review.file_writes import PartialWriteError, get_target_path, write_files
from docurator.store.review.plan_completion import complete_plan
from docurator.store.review.recovery_record import find_trusted_record, get_lock_path, save_record
from docurator.store.review.write_paths import validate_write_path
from docurator.store.storage import journal_table
from docurator.store.storage.database import Transaction
from docurator.store.storage.local_files import create_directory
from docurator.store.storage.lock import hold_lock
from docurator.store.workspace.branch import get_branch
from docurator.store.workspace.files import Unavailable
lazy from docurator.store.markdown.source import find_conflict_line
lazy from docurator.store.review.acceptance.writes import plan_baseline_update
lazy from docurator.store.review.recovery import recover_write
lazy from docurator.store.storage.version_table import require_compression

CommitCallback = Callable[[Transaction, str], object]


@contextmanager
def lock_worktree(project: Project) -> Iterator[None]:
    """Hold the worktree's write lock. It is stored outside `.git` so that a sandboxed agent can take it."""
    location = project.location
    is_locked = False  # `ExitStack.enter_context` would need no flag, but it imports `inspect`
    try:
        create_directory(location, location.local_dir)
        with hold_lock(get_lock_path(location), project.database.timeout_seconds):
            is_locked = True
            if record := find_trusted_record(location):
                recover_write(project, record)
            yield
    except OSError as error:
        if is_locked:
            raise
        message = f"{error.filename or location.local_dir} cannot be locked for writing: {error.strerror}."
        fix = "Try again. If it persists, check the directory's permissions and the free disk space."
        raise DocuratorError("WRITE_FAILED", message, fix) from None


def commit_plan(
    project: Project,
    label: str,
    make_plan: Callable[[], Plan],
    effect: Effect,
    *,
    proposal: str = "",
    on_commit: CommitCallback | None = None,
    allowed_paths: Collection[str] = (),
) -> Plan:
    """Call `make_plan` under the write lock, on the current files, and write the plan atomically.

    `label` names the journal entry, as in "Add term: Cart". `on_commit(transaction, write_id)` runs in the
    journal's transaction. An agent's write is working state: it succeeds even if the journal is read-only,
    and undo skips it.
    """
    role = get_journal_role(project.actor, effect, is_verdict=bool(proposal))
    require_compression()
    with lock_worktree(project):
        project.refresh()
        plan = _prepare_plan(project, make_plan(), allowed_paths)
        # Intents and snaps are not reviewed, so the baseline and the last scan stay valid.
        baseline_update = (
            None if isinstance(effect, AppendOnly) else plan_baseline_update(project, plan, effect)
        )
        write_id = os.urandom(8).hex()
        try:
            with _write_provisionally(project, write_id, plan):
                try:
                    with project.database.begin_transaction(durable=role != "agent") as transaction:
                        branch = get_branch(project.location)
                        journal_table.record_write(transaction, write_id, branch, role, label, proposal, plan)
                        if baseline_update:
                            baseline_update.store(transaction, write_id)
                        if on_commit:
                            on_commit(transaction, write_id)
                except DocuratorError as error:
                    if role != "agent" or on_commit or error.code != "STATE_UNWRITABLE":
                        raise
        finally:
            project.refresh()
    return plan


def recover_interrupted_write(project: Project) -> None:
    """Recover a write interrupted by a crash, or wait for one that is in progress."""
    with suppress(DocuratorError):
        if find_trusted_record(project.location):
            with lock_worktree(project):
                pass
    project.refresh()


def _prepare_plan(project: Project, plan: Plan, allowed_paths: Collection[str]) -> Plan:
    """Return the completed `plan`. Raise `DocuratorError` if it cannot be written."""
    for change in plan:
        if change != change.invert():
            validate_write_path(project, change.path, allowed_paths)
    plan = complete_plan(project, plan)
    if not all(map(_has_conflict_markers, plan)) and (operation := project.location.get_git_operation()):
        message = f"A {operation} is in progress, so nothing is written."
        raise DocuratorError("GIT_BUSY", message, f"Finish or abort the {operation} first.")
    target_paths = [validate_target(project, change) for change in plan]
    if len(set(target_paths)) < len(target_paths):
        message = "The change writes the same file twice."
        raise DocuratorError("WRITE_FAILED", message, "Edit that file manually.")
    return plan


def _has_conflict_markers(change: FileChange) -> bool:
    """Return whether `change` resolves a merge conflict or undoes that, which is allowed during a merge."""
    return any(
        find_conflict_line(data.decode("utf-8-sig", "replace").splitlines())
        for data in change.contents
        if data and b"<<<<<<< " in data
    )


def validate_target(project: Project, change: FileChange) -> str:
    """Return the absolute path that `change` modifies. Raise `DocuratorError` if it cannot be written."""
    validate_write_path(project, change.path, [change.path])
    target_path = get_target_path(project, change)
    if not os.path.islink(target_path) and isinstance(file := project.read_file(change.path), Unavailable):
        raise file.make_error()
    if len(change.after or b"") > limits.FILE_BYTES:
        raise DocuratorError(
            "TOO_LARGE", f"{change.path} would exceed the file size limit.", "Split it first."
        )
    if (
        os.path.exists(target_path)
        and not os.path.islink(target_path)
        and not (os.stat(target_path).st_mode & 0o222 and os.access(target_path, os.W_OK))
    ):
        raise DocuratorError(
            "WRITE_FAILED", f"{change.path} is read-only.", "Make it writable and try again."
        )
    return target_path


@contextmanager
def _write_provisionally(project: Project, write_id: str, plan: Plan) -> Iterator[None]:
    """Write `plan`, and roll it back if the body, which commits it to the journal, raises an exception."""
    if not plan:
        yield
        return
    try:
        record = save_record(project.location, write_id, plan)
    except OSError as error:
        message = f"{project.location.unfinished_write_path} could not be written: {error.strerror}."
        raise DocuratorError(
            "WRITE_FAILED", message, "Nothing was changed. Fix the cause and try again."
        ) from None
    try:
        write_files(project, plan, write_id)
        yield
    except BaseException as error:
        with suppress(OSError, DocuratorError):
            attempted_count = error.attempted_count if isinstance(error, PartialWriteError) else None
            recover_write(project, record, attempted_count)
        raise
    os.remove(record.file_path)
