"""The hosts' auto-memory notes. `import` stores where they are; they are read in place and never written."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from docurator.store.core.redaction import redact_text
from docurator.store.core.text import collapse_whitespace, truncate_text
from docurator.store.project import Project
from docurator.store.storage.fact_table import get_facts
from docurator.store.storage.import_table import IMPORT_TOPIC
lazy from docurator.store.claims.drafts import Draft, resolve_drafts
lazy from docurator.store.markdown.front_matter import read_front_matter
lazy from docurator.store.sessions.model import ProjectDirectories
lazy from docurator.store.sessions.readers import claude, codex, gemini

_MAX_FILE_CHARACTERS = 1_000_000
_MAX_TITLE_LENGTH = 100
_INDEX_NAME = "MEMORY.md"
_INDEX_BLOCK = re.compile(r"(?m)^(?![#\s]).+(?:\n(?![-*+] |\d+\. |#).*\S.*)*")  # a list item or a paragraph
_CODEX_SECTION = re.compile(r"(?m)^# +(.+)((?:\n(?!# ).*)*)")


class Note(NamedTuple):
    id: str
    host: str
    title: str
    text: str
    path: str  # absolute, and outside the project
    line: int
    modified_at: float


def find_note_sources(directories: ProjectDirectories) -> list[tuple[str, str]]:
    """Return the host and path of each memory directory or file that can have notes for this project."""
    return [
        *(("claude", path) for path in claude.list_note_paths(directories)),
        *(("codex", path) for path in codex.list_note_paths()),
        *(("gemini", path) for path in gemini.list_note_paths(directories)),
    ]


def _split_notes(project: Project, host: str, path: str, text: str) -> Iterator[tuple[str, str, int]]:
    """Yield the title, text and offset of each note in the file `path`."""
    if host == "codex":  # One file serves all projects, and a section names its directory.
        roots = "|".join(map(re.escape, ProjectDirectories(project.location).roots))
        for section in _CODEX_SECTION.finditer(text):
            if re.search(rf"cwd[=:] ?[`\"]?(?:{roots})(?![\w-]|\.\w)", section[2]):
                yield section[1], section[2], section.start()
    elif os.path.basename(path) == _INDEX_NAME:
        for block in _INDEX_BLOCK.finditer(text):
            body = re.sub(r"^(?:[-*+]|\d+\.) +", "", block[0])
            link = re.match(r"\[[^\]]*\]\(([^)]+\.md)\)", body)
            if not (link and os.path.isfile(os.path.join(os.path.dirname(path), link[1]))):
                yield "", body, block.start()
    else:
        lines = text.split("\n")
        front_matter = read_front_matter(lines)
        body = "\n".join(lines[front_matter.end :]).strip()
        yield front_matter.get("name", "description"), body or front_matter.get("description"), 0


def read_notes(project: Project, sources: Sequence[Sequence[str]]) -> list[Note]:
    """Return the notes in `sources`, newest first and with credentials redacted."""
    notes = []
    for host, source in sources:
        paths = glob.glob(f"{glob.escape(source)}/**/*.md", recursive=True) or [source]
        for path in filter(os.path.isfile, sorted(paths)):
            with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
                text, modified_at = str(redact_text(file.read(_MAX_FILE_CHARACTERS))), os.path.getmtime(path)
                for title, body, offset in _split_notes(project, host, path, text):
                    if body := body.strip():
                        line = text.count("\n", 0, offset) + 1
                        title = collapse_whitespace(title or body.partition("\n")[0].lstrip("# "))
                        title = truncate_text(title, _MAX_TITLE_LENGTH)
                        notes.append(Note(f"note:{path}:{line}", host, title, body, path, line, modified_at))
    return sorted(notes, key=lambda note: -note.modified_at)


def list_notes(project: Project) -> list[Note]:
    """Return the notes in the locations that the last import found; none before the first import."""
    facts = get_facts(project.database, project.location.prefix, IMPORT_TOPIC)
    return read_notes(project, facts.get("notes", ()))


def find_stale_claims(project: Project, notes: list[Note]) -> dict[str, tuple[str, ...]]:
    """Return the messages of the stale claims by note id. A note's links are not about the repository."""
    if not notes:
        return {}
    drafts = {note.id: Draft("note.md", note.text) for note in notes}
    results = resolve_drafts(project, drafts.values())
    return {
        note_id: messages
        for note_id, draft in drafts.items()
        if (
            messages := (*dict.fromkeys(r.message for r in results.get(draft, ()) if r.claim.type != "link"),)
        )
    }
