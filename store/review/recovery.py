"""Recover an unfinished write as one unit.

Either every file is rolled back, with later edits merged in, or none is. In the second case the write is
completed instead, because text that it moved must remain in one of its files.
"""

import operator
import os
from contextlib import suppress
from itertools import takewhile

from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.review.file_writes import (
    get_target_path,
    has_hard_links,
    remove_staged_files,
    write_files,
)
from docurator.store.review.plan_completion import complete_change
from docurator.store.review.plan_rebase import rebase_change
from docurator.store.review.recovery_record import RecoveryRecord, retain_record
from docurator.store.review.write_paths import validate_write_path
from docurator.store.storage import journal_table
from docurator.store.workspace import atomic


def recover_write(project: Project, record: RecoveryRecord, attempted_count: int | None = None) -> None:
    """Recover `record` unless the journal has it, then remove it. The caller holds the write lock.

    `attempted_count` is the number of leading files that the write can have modified, if that is known.
    """
    project.refresh()
    plan = [change for change in record.plan if _is_recoverable(project, record, change)]
    is_rolled_back = True
    if not journal_table.has_write(project.database, record.write_id):
        if attempted_count is None:
            attempted_count = _count_attempted_files(project, plan, record.write_id)
        is_rolled_back = _roll_back_or_complete(project, plan, attempted_count, record.write_id + "r")
    remove_staged_files(project, plan, record.write_id)
    if is_rolled_back:
        os.remove(record.file_path)
    else:
        retain_record(project.location, record)


def _is_recoverable(project: Project, record: RecoveryRecord, change: FileChange) -> bool:
    """Outside git, nothing shows where a format-1 record came from, so it can modify only documents."""
    is_verified = record.format_version > 1 or project.location.git_dir
    with suppress(DocuratorError):
        return bool(validate_write_path(project, change.path, [change.path] if is_verified else []))
    return False


def _count_attempted_files(project: Project, plan: Plan, write_id: str) -> int:
    """Return the index of the first file whose new content is still staged and has not been applied."""
    for index, change in enumerate(plan):
        target_path = get_target_path(project, change)
        staged_path = atomic.get_staging_path(target_path, write_id)
        if not os.path.lexists(staged_path):
            continue
        if has_hard_links(target_path):  # written in place, possibly in part
            return index + (_is_torn(project, change) or atomic.read_if_exists(target_path) == change.after)
        # After an exchange, the staged path has the old content.
        if change.before is None or atomic.read_if_exists(staged_path) != change.before:
            return index
        return index + (atomic.read_if_exists(target_path) == change.after)
    return len(plan)


def _is_torn(project: Project, change: FileChange) -> bool:
    """Return whether an in-place write stopped midway: new content is followed by the rest of the old."""
    target_path = get_target_path(project, change)
    if change.before is None or change.after is None or not has_hard_links(target_path):
        return False
    current = atomic.read_if_exists(target_path) or b""
    written_length = sum(takewhile(bool, map(operator.eq, current, change.after, strict=False)))
    return current not in change.contents and current[written_length:] == change.before[written_length:]


def _try_rebase(project: Project, change: FileChange) -> FileChange | None:
    """Return `change` for the file's current state, or None if it conflicts or the file is unavailable."""
    with suppress(DocuratorError):
        rebased = rebase_change(project, change)
        return rebased and complete_change(project, rebased)
    return None


def _plan_rollback(project: Project, change: FileChange) -> FileChange | None:
    inverse = change.invert()
    if _is_torn(project, change):
        inverse = inverse._replace(before=project.read_bytes(change.path))
    return _try_rebase(project, inverse)


def _plan_completion(project: Project, plan: Plan, attempted_count: int) -> list[FileChange | None]:
    """Return the changes that the write did not reach, or none if one of them conflicts."""
    changes = [_try_rebase(project, change) for change in plan[attempted_count:]]
    return [] if None in changes else changes


def _roll_back_or_complete(project: Project, plan: Plan, attempted_count: int, tag: str) -> bool:
    """Return whether the write was rolled back."""
    rollback_changes = [_plan_rollback(project, change) for change in plan[:attempted_count]]
    is_reversible = None not in rollback_changes
    changes = rollback_changes[::-1] if is_reversible else _plan_completion(project, plan, attempted_count)
    effective_changes = [change for change in changes if change and change != change.invert()]
    remove_staged_files(project, effective_changes, tag)  # left by an interrupted recovery
    try:
        write_files(project, effective_changes, tag)
    finally:
        remove_staged_files(project, effective_changes, tag)
    return is_reversible
