"""The entry type of a decision. See `entries` for the common fields."""

from typing import NamedTuple


class Decision(NamedTuple):
    id: str
    title: str
    path: str
    line: int
    end: int
    status: str = "active"  # active, proposed, superseded, deprecated, rejected
    number: str = ""
    why: str = ""  # an excerpt; `ProjectSnapshot.read_entry_text` returns the full text
    date: str = ""
    ended: str = ""  # the date it became inactive, if the file records one
    supersedes: tuple[str, ...] = ()
    superseded_by: str = ""
    verified: str = ""
    tags: tuple[str, ...] = ()
    board_line: int = 0  # its line in the board's "do not ask again" section
    board_path: str = ""
    is_uncertain: bool = False  # the reader reported that this may not be a decision
    supersedes_in_part: bool = False
    directory: str = ""  # as in `Term`
    series: str = ""  # the prefix of a record's file name, such as `CI` in `CI-002`; "" for `ADR`
