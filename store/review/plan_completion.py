"""Complete a plan with what its planner does not know: modes, links and ignore status.

The result describes every effect of the write on disk, so its inverse restores the previous state exactly.
"""

import os
import posixpath
import re
from stat import S_IMODE, S_IWUSR

from docurator.store.core.changes import FileChange, FileMetadata, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.review.file_writes import get_entry_path, has_hard_links
from docurator.store.workspace.file_kinds import SETTING_BY_KIND
lazy from docurator.store.markdown.source import Source, Splice
lazy from docurator.store.workspace.git import find_ignored_paths, run_git

_READ_WRITE_BITS = 0o666


def complete_plan(project: Project, plan: Plan) -> Plan:
    """Return the changes of `plan` that have an effect, with their metadata, then the changes they imply."""
    plan = [
        change
        for change in plan
        if change.before != change.after or change.before_metadata != change.after_metadata
    ]
    plan += _list_hard_link_changes(project, plan) + list_ignore_changes(project, plan)
    completed_changes = (complete_change(project, change) for change in plan)
    return [change for change in completed_changes if change != change.invert()]


def read_metadata(project: Project, path: str) -> FileMetadata:
    entry_path = get_entry_path(project, path)
    return FileMetadata(
        S_IMODE(os.stat(entry_path).st_mode) if os.path.exists(entry_path) else None,
        os.readlink(entry_path) if os.path.islink(entry_path) else None,
    )


def complete_change(project: Project, change: FileChange) -> FileChange:
    """Return `change` with the metadata on disk, modified only where `change` specifies a difference."""
    path, old, new = change.path, change.before_metadata, change.after_metadata
    current = read_metadata(project, path)
    if change.contents == (None, None):  # a link to a directory; it never replaces a file or directory
        if current == FileMetadata() or current.link_target == old.link_target is not None:
            return FileChange(path, None, None, current._replace(mode=None), new)
        return FileChange(path, None, None)
    if change.after is None:
        new = FileMetadata()
    elif change.before is None and current.link_target:
        if new.link_target == current.link_target:  # restoring the link's target also restores the link
            return FileChange(path, None, None)
        # The link is dangling, so the write creates its target and the inverse must delete the target.
        path, current = project.make_relative_path(project.resolve_path(path)), FileMetadata()
        new = FileMetadata(new.mode)
    elif change.before is not None:
        changes_link = new != FileMetadata() and new.link_target != old.link_target
        new = FileMetadata(
            current.mode if new.mode in (None, old.mode) else new.mode,
            new.link_target if changes_link else current.link_target,
        )
    if change.source_path and (source_mode := read_metadata(project, change.source_path).mode) is not None:
        new = new._replace(mode=(new.mode or _READ_WRITE_BITS) & source_mode | S_IWUSR)
    return FileChange(path, change.before, change.after, current, new)


def _list_hard_link_changes(project: Project, plan: Plan) -> Plan:
    """Return a change for each other document that is a hard link to a file that `plan` edits."""
    edits = [
        change
        for change in plan
        if None not in change.contents and has_hard_links(project.resolve_path(change.path))
    ]
    if not edits:
        return []
    planned_paths = {project.resolve_path(change.path) for change in plan}
    other_paths = {project.resolve_path(path): path for path in project.list_paths(*SETTING_BY_KIND)}
    return [
        FileChange(path, change.before, change.after)
        for real_path, path in other_paths.items()
        if real_path not in planned_paths and has_hard_links(real_path)
        for change in edits
        if os.path.samefile(real_path, project.resolve_path(change.path))
    ]


def list_ignore_changes(project: Project, plan: Plan) -> Plan:
    """Return the `.gitignore` changes that keep text from an ignored `source_path` out of git."""
    copies = [
        [project.make_relative_path(project.resolve_path(path)) for path in (file.source_path, file.path)]
        for file in plan
        if file.source_path
    ]
    if not copies:
        return []
    ignored_paths = find_ignored_paths(project.location, {path for paths in copies for path in paths})
    names_by_directory: dict[str, list[str]] = {}
    for source_path, path in copies:
        if source_path in ignored_paths and path not in ignored_paths:
            if run_git(project.location, "ls-files", "--", path):
                message = f"Git ignores {source_path} but tracks {path}, so no text was copied to it."
                raise DocuratorError("UNSAFE_EDIT", message, f"Untrack {path} with `git rm --cached`.")
            names_by_directory.setdefault(posixpath.dirname(path), []).append(posixpath.basename(path))
    return [_plan_ignore_file(project, directory, names) for directory, names in names_by_directory.items()]


def _plan_ignore_file(project: Project, directory: str, names: list[str]) -> FileChange:
    """Return the change that ignores `names` in `directory`. A new `.gitignore` also ignores itself."""
    path = posixpath.join(directory, ".gitignore")
    before = project.read_bytes(path)
    source = Source(path, before or b"")
    patterns = [
        "/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", name)
        for name in ([".gitignore", *names] if before is None else names)
    ]
    return FileChange(
        path, before, source.apply_splices(Splice(len(source.lines), len(source.lines), patterns))
    )
