"""Warn of `file:line` and commit evidence in a proposed term or decision that does not exist."""

import os
import re
from collections.abc import Iterator
from functools import partial

from docurator.store.core.changes import Change
from docurator.store.core.text import format_count
from docurator.store.project import Project
lazy from docurator.store.workspace.git import resolve_commit

_EVIDENCE_FIELDS = frozendict(term=("source", "definition", "boundary"), decision=("why",))
_MAX_REFERENCES = 10
_LOCATION = (
    r"(?<![^\s(`\"',;（，：])([\w.@\[\]/-]+(?:\.[A-Za-z]\w*|file))(?::|#L)(\d{1,7})(?:-L?(\d{1,7}))?\b"
)
_COMMIT = r"(?<![\w/@#.-])((?i:commits? `?))?([0-9a-f]{7,40})(?![\w/-])"
_HOST_NAME = r"[\w.-]+\.(?:com|org|net|io|dev|local|internal|svc|example|test|app|cn)|(?i:node|next|vue)\.js"


def _check_location(project: Project, path: str, last_line: int) -> str:
    """Return why the line does not exist, or "". A path may omit leading directories."""
    path = path.removeprefix(project.root + os.sep).removeprefix("./")
    if path.startswith("/") or project.files.is_outside_checkout(path):
        return ""
    exact_path = project.files.find_path(path)
    named_paths = [] if exact_path else project.files.find_by_name(path.rpartition("/")[2])
    paths = [exact_path] if exact_path else [p for p in named_paths if p.endswith(f"/{path}")]
    if not paths:
        return "" if re.fullmatch(_HOST_NAME, path) else "there is no such file"
    line_count = max(len((project.read_bytes(p) or b"").splitlines()) for p in paths)
    return "" if 0 < last_line <= line_count else f"the file has {format_count(line_count, 'line')}"


def list_evidence_warnings(project: Project, change: Change) -> Iterator[str]:
    for name in _EVIDENCE_FIELDS.get(change.kind, ()):
        text = change.fields.get(name, "")
        if not any(map(str.isdigit, text)) and "commit" not in text.lower():
            continue  # no pattern can give a warning, and compiling them takes a millisecond
        for match in [*re.finditer(_LOCATION, text)][:_MAX_REFERENCES]:
            if reason := _check_location(project, match[1], int(match[3] or match[2])):
                yield f"Its evidence {match[0]} does not exist: {reason}."
        for label, commit in re.findall(_COMMIT, text)[:_MAX_REFERENCES]:
            is_commit = label or (name in ("source", "why") and not (commit.isdigit() or commit.isalpha()))
            if is_commit and not project.memoize(
                ("commit", commit), partial(resolve_commit, project.location, commit)
            ):
                yield f"Its evidence {commit} does not exist: this clone has no such commit."
