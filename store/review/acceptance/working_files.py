"""Read the reviewed files of a worktree while editors and agents write them."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress

from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.review.acceptance import ledger
from docurator.store.review.acceptance.approved_lines import list_line_edits
from docurator.store.review.acceptance.resolution import Texts
from docurator.store.review.comparison import decode_content
from docurator.store.workspace.git_objects import read_available_blobs

_SAVE_SECONDS, _POLL_SECONDS = 0.5, 0.01


def read_texts(project: Project, paths: Iterable[str]) -> Texts:
    """Return the text of each of `paths`, or None for a deleted file. Omit an unavailable file."""
    texts: Texts = {}
    for path in paths:
        with suppress(DocuratorError):
            texts[path] = decode_content(_read_saved_file(project, path))
    return texts


def _read_saved_file(project: Project, path: str) -> bytes | None:
    """Read `path`. A save in place truncates the file first, so wait for one that has just become empty."""
    data = project.read_bytes(path)
    with suppress(OSError):
        while data == b"" and 0 <= time.time() - os.stat(project.resolve_path(path)).st_mtime < _SAVE_SECONDS:
            time.sleep(_POLL_SECONDS)
            data = project.read_bytes(path)
    return data


def read_committed_texts(project: Project, paths: Iterable[str]) -> Texts:
    """Return the text of `paths` in HEAD. Omit a path whose blob this clone lacks."""
    names = {path: f"HEAD:./{ledger.resolve_git_path(project, path)}" for path in paths}
    blobs = read_available_blobs(project.location, [*names.values()])
    return {path: decode_content(blobs[name]) for path, name in names.items() if name in blobs}


def list_uncommitted_records(project: Project, texts: Texts, label: str) -> ledger.Records:
    """Return a ledger record, named after `label`, for each of `texts` that differs from HEAD."""
    name = f"{label} {project.location.worktree}"
    return {
        (ledger.resolve_git_path(project, path), name): ledger.LedgerRecord(
            list_line_edits(text, texts[path])
        )
        for path, text in read_committed_texts(project, texts if project.location.git_dir else ()).items()
        if text != texts[path]
    }
