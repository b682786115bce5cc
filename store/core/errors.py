"""The exception type that front ends display, and a collector for non-fatal errors."""

from collections.abc import Callable


class DocuratorError(Exception):
    """An operation failed or was rejected. `message` gives the cause and `fix` the remedy."""

    def __init__(self, code: str, message: str, fix: str = "", **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.fix = fix
        self.details = details


class ErrorCollector(list[str]):
    """Deduplicated error messages from steps whose failure must not abort the other steps."""

    def try_call[T](self, function: Callable[[], T]) -> T | None:
        try:
            return function()
        except Exception as error:
            if _describe_error(error) not in self:
                self.append(_describe_error(error))
            return None


def _describe_error(error: Exception) -> str:
    """Return a message for `error`.

    For an unexpected exception, report only its type and location, because its text could quote a prompt.
    """
    if isinstance(error, DocuratorError):
        return f"{error.message} {error.fix}".strip()
    traceback = error.__traceback__
    while traceback and traceback.tb_next:
        traceback = traceback.tb_next
    location = (
        f" in {traceback.tb_frame.f_globals.get('__name__')}, line {traceback.tb_lineno}" if traceback else ""
    )
    return f"docurator failed with {type(error).__name__}{location}."
