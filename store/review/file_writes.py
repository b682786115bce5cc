"""Write the files of a completed plan: stage all of them, then replace each one in order."""

import os
from contextlib import suppress

from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.workspace import atomic


class PartialWriteError(DocuratorError):
    """A write stopped. It can have modified only the first `attempted_count` files of its plan."""

    attempted_count = 0


def get_entry_path(project: Project, path: str) -> str:
    """Return the absolute path of the directory entry `path`, without following a final symbolic link."""
    directory, name = os.path.split(os.path.join(project.root, path))
    return os.path.join(os.path.realpath(directory), name)


def changes_link(change: FileChange) -> bool:
    """Return whether `change` creates, deletes or replaces a symbolic link instead of writing through it."""
    return change.before_metadata.link_target != change.after_metadata.link_target


def get_target_path(project: Project, change: FileChange) -> str:
    """Return the absolute path that `change` modifies."""
    return get_entry_path(project, change.path) if changes_link(change) else project.resolve_path(change.path)


def has_hard_links(real_path: str) -> bool:
    return os.path.isfile(real_path) and os.stat(real_path).st_nlink > 1


def write_files(project: Project, plan: Plan, tag: str) -> None:
    """Write `plan`. `tag` names the staged files, which the caller must remove after a failure."""
    target_paths = [get_target_path(project, change) for change in plan]
    staged_paths: list[str | None] = []
    written_inodes: set[tuple[int, int]] = set()
    attempted_count, path = 0, ""
    try:
        for change, target_path in zip(plan, target_paths, strict=True):
            path = change.path
            staged_paths.append(_stage_change(change, target_path, tag))
        for change, target_path, staged_path in zip(plan, target_paths, staged_paths, strict=True):
            path, attempted_count = change.path, attempted_count + 1
            if not _replace_file(change, target_path, staged_path, written_inodes):
                attempted_count -= 1
                message = f"{path} was just modified by another process, so nothing was written."
                error = PartialWriteError("FILE_CHANGED", message, "Review the change again and repeat it.")
                break
        else:
            return
    except OSError as cause:
        fix = "Nothing was changed. Fix the cause and try again."
        error = PartialWriteError("WRITE_FAILED", f"{path} could not be written: {cause.strerror}.", fix)
    error.attempted_count = attempted_count
    raise error


def remove_staged_files(project: Project, plan: Plan, tag: str) -> None:
    for change in plan:
        with suppress(DocuratorError, OSError):
            os.remove(atomic.get_staging_path(get_target_path(project, change), tag))


def _stage_change(change: FileChange, target_path: str, tag: str) -> str | None:
    if changes_link(change) and change.after_metadata.link_target:
        return atomic.stage_link(target_path, change.after_metadata.link_target, tag)
    if change.after is None:
        return None
    return atomic.stage_file(target_path, change.after, tag, change.after_metadata.mode)


def _replace_file(
    change: FileChange, target_path: str, staged_path: str | None, written_inodes: set[tuple[int, int]]
) -> bool:
    """Return False, and write nothing, if the file is no longer in the old state of `change`."""
    if changes_link(change) and change.before_metadata.link_target:
        return atomic.replace_link_if_unchanged(target_path, staged_path, change.before_metadata.link_target)
    if not staged_path or change.before is None or changes_link(change) or not has_hard_links(target_path):
        return atomic.replace_if_unchanged(target_path, staged_path, change.before)
    file_stat = os.stat(target_path)
    if (inode := (file_stat.st_dev, file_stat.st_ino)) in written_inodes:
        os.remove(staged_path)
        return True
    written_inodes.add(inode)
    return atomic.overwrite_if_unchanged(target_path, staged_path, change.before)
