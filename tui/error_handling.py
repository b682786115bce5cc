"""Convert any exception to a `DocuratorError`, so that the app can report it and continue."""

from docurator.store.core.entries import Diagnostic
from docurator.store.core.errors import DocuratorError
from docurator.store.sources.snapshot import make_diagnostic
from docurator.store.workspace.location import SETTINGS_FILE

UNEXPECTED = "UNEXPECTED"


def normalize_error(error: Exception) -> DocuratorError:
    if isinstance(error, DocuratorError):
        return error
    if isinstance(error, OSError):
        message = f"{error.filename or 'A file'} cannot be used: {error.strerror or error}."
        return DocuratorError("UNREADABLE", message, "Check its permissions, then press `ctrl+r`.")
    fix = "Press `ctrl+r` to reload. If the error recurs, it is a bug in docurator."
    return DocuratorError(UNEXPECTED, f"An unexpected error occurred: {error!r}.", fix)


def make_error_diagnostic(error: Exception) -> Diagnostic:
    """Convert `error` to a diagnostic that a pane can list as a row."""
    normalized_error = normalize_error(error)
    return make_diagnostic(SETTINGS_FILE if normalized_error.code == "BAD_SETTINGS" else "", normalized_error)
