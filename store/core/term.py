"""The entry type of a glossary term. See `entries` for the common fields."""

from typing import NamedTuple


class Term(NamedTuple):
    id: str
    name: str
    definition: str
    path: str
    line: int
    end: int
    status: str = "active"  # active, unconfirmed, deprecated
    section: str = ""
    type: str = ""
    boundary: str = ""
    source: str = ""
    maintenance: str = ""
    deprecated_meaning: str = ""
    replaced_by: str = ""
    aliases: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()
    modified: str = ""
    frequency: int = 0  # the value in the file; `review.usage_counts` has the local counts
    is_uncertain: bool = False  # the reader reported that this may not be a term
    directory: str = ""  # the sub-package that it applies to, or "" for the whole project
