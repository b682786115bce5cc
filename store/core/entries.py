"""Entry types. Each is a flat tuple of primitive values, so the cache stores it without conversion.

`path` is relative to the project root, with forward slashes. `line` and `end` are the entry's first and last
line, 1-based. A date is an ISO date, or "" if absent.

`Term` and `Decision` have their own modules, because the prompt hook needs no other entry type.
"""

from typing import NamedTuple

from docurator.store.core.decision import Decision as Decision
from docurator.store.core.term import Term as Term


class BoardSection(NamedTuple):
    id: str
    title: str
    path: str
    line: int
    end: int
    role: str = ""  # active, queue, waiting, settled, log, or "" for any other section
    summary: str = ""


class BoardItem(NamedTuple):
    id: str
    text: str
    path: str
    line: int
    end: int
    section: str  # the id of its BoardSection
    checked: bool | None = None
    depth: int = 0
    date: str = ""
    links: tuple[str, ...] = ()  # project files that the item links to
    # from the nearest heading with a role, which may be a subheading of the section
    role: str = ""
    who: str = ""  # who the item is blocked on, if a table column names them


class WorkPlan(NamedTuple):
    """A unit of work with its own file. The Fragment workflow calls it a fragment."""

    id: str
    title: str
    path: str
    line: int
    end: int
    status: str = ""
    done: int = 0
    total: int = 0


class Lesson(NamedTuple):
    id: str
    title: str
    path: str
    line: int
    end: int
    rule: str = ""
    tags: tuple[str, ...] = ()


class Skill(NamedTuple):
    id: str
    name: str
    path: str
    line: int
    end: int
    description: str = ""
    verified: str = ""
    gate: str = ""
    copies: tuple[str, ...] = ()  # paths of the same skill in other hosts' directories
    size: int = 0


class Rule(NamedTuple):
    """One section of an instruction file."""

    id: str
    title: str
    path: str
    line: int
    end: int
    verified: str = ""
    size: int = 0


class Intent(NamedTuple):
    id: str
    what: str
    path: str
    status: str = "active"  # active, suspend, done
    why: str = ""
    origin: str = ""
    created_at: str = ""
    snap_ids: tuple[str, ...] = ()
    decision_ids: tuple[str, ...] = ()


class Snap(NamedTuple):
    id: str
    what: str
    path: str
    intent_id: str = ""
    why: str = ""
    origin: str = ""
    created_at: str = ""
    query: str = ""
    next: str = ""
    feedback: str = ""


class Diagnostic(NamedTuple):
    """A read or parse error in a file."""

    path: str
    line: int
    code: str
    message: str
    kind: str = ""  # the file kind, as in `ProjectSnapshot.list_paths`


Entry = Term | Decision | BoardSection | BoardItem | WorkPlan | Lesson | Skill | Rule
