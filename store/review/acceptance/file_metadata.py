"""Track the accepted mode and link target of each reviewed file, so that a revert restores them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from stat import S_IMODE, S_ISLNK

from docurator.store.core.changes import FileMetadata
from docurator.store.project import Project
from docurator.store.review.acceptance import provenance
from docurator.store.review.acceptance.resolution import (
    list_known_remote_tips,
    load_baselines,
    load_trusted_commits,
)
from docurator.store.review.comparison import FileText
from docurator.store.workspace.git_objects import MissingObjectError

_DEFAULT_METADATA = FileMetadata(0o644)
_EXECUTE_BITS = 0o111


def update_metadata(
    project: Project, known: dict[str, FileMetadata], paths: Iterable[str]
) -> dict[str, FileMetadata]:
    """Return the non-default metadata of `paths` and of aliases. A deleted file retains its `known` value."""
    metadata = {}
    for path in (*paths, *project.list_paths("alias")):
        full_path = os.path.join(project.root, path)
        try:
            mode = os.lstat(full_path).st_mode
            metadata[path] = (
                FileMetadata(None, os.readlink(full_path)) if S_ISLNK(mode) else FileMetadata(S_IMODE(mode))
            )
        except OSError:
            metadata[path] = known.get(path, _DEFAULT_METADATA)
    return {path: value for path, value in metadata.items() if value != _DEFAULT_METADATA}


def compare_metadata(
    known: FileMetadata | None, current: FileMetadata | None, was_scanned: bool
) -> tuple[FileMetadata, FileMetadata]:
    """Return the accepted and the current metadata of an edited file, or empty values if they are equal.

    None is the default metadata. It is also that of a file which no scan has seen, so permissions are never
    widened to it.
    """
    current = current or _DEFAULT_METADATA
    if known is None and was_scanned:
        known = FileMetadata(current.mode & ~_EXECUTE_BITS) if current.mode else _DEFAULT_METADATA
    return (FileMetadata(), FileMetadata()) if known in (None, current) else (known or current, current)


def resolve_relinked_text(
    project: Project,
    path: str,
    link_targets: tuple[str | None, str | None],
    baseline: FileText,
    accepted: FileText,
) -> FileText:
    """Correct `accepted` for a `path` whose old and new link target differ. None is a regular file.

    `accepted` was resolved from the history of the new target, and git stores a link as its target's name.
    """
    old_target, new_target = link_targets
    if old_target and not new_target and accepted in (None, old_target):
        target_path = os.path.realpath(os.path.join(project.root, os.path.dirname(path), old_target))
        git_path = project.make_relative_path(target_path)
        return load_baselines(project, {git_path: None})[git_path]
    if new_target and baseline is not None and _read_trusted_blob(project, path) != new_target:
        return baseline
    return accepted


def _read_trusted_blob(project: Project, path: str) -> FileText:
    if not project.location.git_dir:
        return None
    tips = [*load_trusted_commits(project), *list_known_remote_tips(project)]
    with suppress(MissingObjectError):
        return provenance.list_versions(project.location, tips, [path])[path][0]
    return None
