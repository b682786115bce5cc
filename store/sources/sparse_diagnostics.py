"""Report the project-level memory that a sparse checkout excludes, so that it is not mistaken for empty."""

import os

from docurator.store.core.entries import Diagnostic
from docurator.store.sources.snapshot import ProjectSnapshot, make_diagnostic
from docurator.store.workspace.files import Unavailable
lazy from docurator.store.workspace.file_kinds import (
    DOC_DIRECTORIES,
    RECORD_DIRECTORIES,
    SETTING_BY_KIND,
    classify_by_convention,
)
lazy from docurator.store.workspace.git import GitError


def list_sparse_diagnostics(snapshot: ProjectSnapshot) -> list[Diagnostic]:
    """Return a diagnostic for the first excluded file of the glossary, the decisions and the board."""
    try:
        skipped_paths = snapshot.checkout_index.list_skipped_paths()
    except GitError as error:
        return [make_diagnostic(".git", error, "glossary")]
    diagnostics: dict[str, Diagnostic] = {}
    for path in sorted(filter(_is_project_level, skipped_paths)):
        source = SETTING_BY_KIND.get(classify_by_convention(path), "")
        if (
            source in ("glossary", "decisions", "board")
            and source not in diagnostics
            and not os.path.lexists(os.path.join(snapshot.root, path))
            and isinstance(file := snapshot.read_file(path), Unavailable)
        ):
            diagnostics[source] = make_diagnostic(path, file.make_error(), source)
    return list(diagnostics.values())


def _is_project_level(path: str) -> bool:
    """Return false for the path of a sub-package, which a sparse checkout excludes on purpose."""
    directory, separator, _ = path.lower().partition("/")
    return not separator or directory in DOC_DIRECTORIES or directory in RECORD_DIRECTORIES
