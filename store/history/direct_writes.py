"""Work-status writes, which bypass review and are replanned after a concurrent modification."""

from collections.abc import Callable

from docurator.store.core.changes import Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.review.effects import Effect
from docurator.store.review.transaction import commit_plan

_MAX_ATTEMPTS = 5


def commit_with_retry(project: Project, label: str, make_plan: Callable[[], Plan], effect: Effect) -> Plan:
    """Commit the result of `make_plan`, retrying on FILE_CHANGED.

    `itt` and editors take no lock, so a file can change between planning and writing.
    """
    for _ in range(_MAX_ATTEMPTS - 1):
        try:
            return commit_plan(project, label, make_plan, effect)
        except DocuratorError as error:
            if error.code != "FILE_CHANGED":
                raise
    return commit_plan(project, label, make_plan, effect)


def validate_text(*texts: str) -> None:
    """Raise INVALID_INPUT if `texts` contain NUL or cannot be encoded, as with input from a non-UTF-8
    terminal.
    """
    try:
        is_valid = b"\0" not in "".join(texts).encode()
    except UnicodeEncodeError:
        is_valid = False
    if not is_valid:
        raise DocuratorError("INVALID_INPUT", "The text is not UTF-8.", "Send it as UTF-8.")
