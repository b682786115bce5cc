"""A reader's result for one file, and its cached form."""

from typing import Any, NamedTuple, get_args

from docurator.store.core.entries import Diagnostic, Entry


class ParseResult(NamedTuple):
    """A reader's result for one file. `verified` is the file-level verification date."""

    entries: tuple[Any, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    format: str = ""
    verified: str = ""


_ENTRY_TYPES = frozendict({entry_type.__name__: entry_type for entry_type in get_args(Entry)})


def pack_result(result: ParseResult) -> tuple[Any, ...]:
    return (
        [(type(entry).__name__, tuple(entry)) for entry in result.entries],
        [*map(tuple, result.diagnostics)],
        *result[2:],
    )


def unpack_result(row: tuple[Any, ...]) -> ParseResult:
    parsed_entries = tuple(tuple.__new__(_ENTRY_TYPES[name], values) for name, values in row[0])
    return ParseResult(parsed_entries, tuple(Diagnostic(*values) for values in row[1]), *row[2:])
