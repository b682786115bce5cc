"""The HTML review page that stands beside a glossary, under the same name."""

import posixpath
import re
from typing import NamedTuple

from docurator.store.errors import Refusal
from docurator.store.place import SETTINGS_FILE
from docurator.store.sources.change import FileChange
from docurator.store.sources.glossary import Glossary, glossaries
from docurator.store.tree import Tree

# The comment in a glossary that we created, and the tag in a page that we generated.
NOTE = "<!-- docurator keeps the HTML page beside this file in step with it. -->"
_GENERATED = b'<meta name="generator" content="docurator'


class OutOfStep(NamedTuple):
    """A `foreign` page is somebody else's: approvals leave it behind, and only the queue replaces it."""

    glossary: str
    page: str
    foreign: bool
    message: str


def page_path(glossary: str) -> str:
    return posixpath.splitext(glossary)[0] + ".html"


def is_foreign(data: bytes | None) -> bool:
    return data is not None and _GENERATED not in data[:1000]


def readable(tree: Tree) -> dict[str, Glossary]:
    """The glossaries that a page can be made of: those with terms, and those that are merely empty."""
    return {path: g for path, g in glossaries(tree).items() if g.entries or not g.problems}


def _change(path: str, before: bytes | None, glossary: Glossary) -> FileChange:
    from docurator.store.sources.glossary.rendering import render

    html = render(posixpath.basename(path), glossary)
    crlf = before is not None and b"\r\n" in before[:1000]
    return FileChange(page_path(path), before, (html.replace("\n", "\r\n") if crlf else html).encode())


def regenerated(tree: Tree, path: str, glossary: Glossary | None = None) -> FileChange:
    """The page of the glossary at `path`, whoever made the one that is there."""
    return _change(path, tree.read(page_path(path)), glossary or glossaries(tree)[path])


def kept_in_step(tree: Tree, path: str, data: bytes, glossary: Glossary) -> FileChange | None:
    """The page for a glossary that is about to hold `data`, if we created the glossary or the page."""
    try:
        before = tree.read(page_path(path))
    except Refusal:
        return None  # a link out of the project, say, is no page of ours
    ours = NOTE.encode() in data if before is None else not is_foreign(before)
    return _change(path, before, glossary) if ours else None


def _table(data: bytes | None) -> list[bytes]:
    """The part that shows the glossary. A newer style sheet around it does not put a page out of step."""
    return (data or b"").partition(b"<thead>")[2].partition(b"</tbody>")[0].split()


def _names(data: bytes) -> set[str]:
    """The text of each row's first cell."""
    from html import unescape

    rows = re.split(r"(?i)<tr\b", data.decode("utf-8", "replace"))[1:]
    cells = (re.split(r"(?i)<td\b[^<>]*>|</td>", row)[1:2] for row in rows)
    return {" ".join(unescape(re.sub("<[^<>]*>", "", cell[0])).split()) for cell in cells if cell}


def _fault(tree: Tree, path: str, glossary: Glossary) -> OutOfStep | None:
    page = page_path(path)
    data = tree.read(page)
    if data is None:
        missing = NOTE.encode() in (tree.read(path) or b"")
        return OutOfStep(path, page, False, f"{page} is missing.") if missing else None
    if is_foreign(data):
        names = _names(data)
        differing = sorted(names ^ {term.name for term in glossary.terms}) if names else []
        message = f"{page} and {path} do not list the same terms: {', '.join(differing[:3])}."
        return OutOfStep(path, page, True, message) if differing else None
    if _table(_change(path, data, glossary).after) != _table(data):
        return OutOfStep(path, page, False, f"{page} does not show what {path} says.")
    return None


def out_of_step(tree: Tree) -> list[OutOfStep]:
    """Each page that no longer shows its glossary. `regenerated(tree, found.glossary)` mends one."""
    paths = tree.paths("glossary")

    def compute() -> list[OutOfStep]:
        found = []
        for path, glossary in readable(tree).items():
            try:
                found.append(_fault(tree, path, glossary))
            except Refusal as refusal:
                found.append(OutOfStep(path, page_path(path), True, refusal.message))
        return [fault for fault in found if fault]

    return tree.collected(
        "pages out of step", OutOfStep, [SETTINGS_FILE, *paths, *map(page_path, paths)], compute
    )
