"""Create a record with the file name format and layout of the newest record in its directory."""

import posixpath
import re

from docurator.store.core.errors import DocuratorError
from docurator.store.core.status import format_status_like
from docurator.store.markdown.document import Document, parse_document
from docurator.store.markdown.front_matter import format_yaml_scalar
from docurator.store.markdown.inline import extract_plain_text
from docurator.store.sources import doc_index
from docurator.store.sources.decisions import record
from docurator.store.sources.decisions.entry_template import NewDecision, render_entry
from docurator.store.sources.decisions.label_parser import classify_label
from docurator.store.sources.decisions.slugs import get_record_stem, is_template, make_slug, parse_file_name
from docurator.store.sources.decisions.status_transition import is_fragment_document
from docurator.store.sources.decisions.titles import format_date_like
from docurator.store.sources.snapshot import ProjectSnapshot

TEMPLATE_FILE_NAME = "0000-title.md"
_DEFAULT_TEMPLATE = "# 0000 — Title\n\n{facts}\n\n## Decision\n\nText.\n\n## Why\n\nText.\n"
_NUMBER_PLACEHOLDER_PATTERN = re.compile(
    r"(?im)^(# +(?:ADR[- ]?)?)[\[{<]*(?:N{3,4}|X{3,4}|number|番号|编号)\b[\]}>]*"
)


def _load_template(snapshot: ProjectSnapshot, template_path: str, path: str) -> Document | None:
    """Parse `template_path` as a record at `path` with the number 0000.

    Return None if it is unreadable or has no field for the reason.
    """
    try:
        text = snapshot.load_document(template_path).data.decode()
    except DocuratorError:
        return None
    document = parse_document(path, _NUMBER_PLACEHOLDER_PATTERN.sub(r"\g<1>0000", text, 1).encode())
    roles = {field.role for entry in record.locate_entries(document) for field in entry.fields}
    return document if roles & {"why", "context", "decision"} else None


def load_initial_template(snapshot: ProjectSnapshot, directory: str) -> Document:
    """Return the template for a `directory` that has no records.

    Use its template file if it has one, else the built-in template, adapted to the project's front matter.
    """
    path = f"{directory}/{TEMPLATE_FILE_NAME}"
    for template_path in snapshot.list_paths("record"):
        if (
            posixpath.dirname(template_path) == directory
            and is_template(template_path)
            and (document := _load_template(snapshot, template_path, path))
        ):
            return document
    has_front_matter_status = any(
        line.startswith("status:") for line in doc_index.build_front_matter(snapshot, path, "Title")
    )
    metadata = (
        "**Decided** 2000-01-01" if has_front_matter_status else "- Status: accepted\n- Date: 2000-01-01"
    )
    return parse_document(path, _DEFAULT_TEMPLATE.format(facts=metadata).encode())


def select_template(snapshot: ProjectSnapshot, recent_paths: list[str]) -> Document:
    """Return the first record of `recent_paths`, or the second if only the first lacks front matter."""
    newest, *others = map(snapshot.load_document, recent_paths[:3])
    is_outlier = (
        not newest.front_matter.fields
        and len(others) > 1
        and all(other.front_matter.fields for other in others)
    )
    return others[0] if is_outlier else newest


def build_record_path(template_path: str, recent_paths: list[str], new_decision: NewDecision) -> str:
    """Return a path in the format of `template_path`, with the word separator most used in `recent_paths`."""
    directory, stem = posixpath.split(get_record_stem(template_path))
    file_name = parse_file_name(stem)
    words = make_slug(extract_plain_text(new_decision.title)) or "decision"
    if re.fullmatch(r"([A-Z\d]\w*[-_ ]){2,}[A-Z\d]\w*", file_name.words):
        words = words.upper() if file_name.words.isupper() else words.title()
    separator = max(
        "-_ ", key="".join(parse_file_name(posixpath.basename(path)).words for path in recent_paths).count
    )
    prefix = file_name.prefix + (
        format_date_like(file_name.date, new_decision.date)
        if file_name.date
        else new_decision.id
        if file_name.number
        else ""
    )
    stem = (
        prefix + file_name.separator + words.replace("-", separator)
        if file_name.words or not file_name.number
        else prefix
    )
    return f"{directory}/{stem}{template_path[len(get_record_stem(template_path)) :]}"


def _render_front_matter(
    snapshot: ProjectSnapshot, template: Document, path: str, new_decision: NewDecision
) -> list[str]:
    values = {
        key: format_status_like(field.value, "active")
        for key, field in template.front_matter.fields.items()
        if classify_label(key) == "status"
    }
    if is_fragment_document(template):
        values = {}
    if not template.front_matter.fields and not template.path.endswith(TEMPLATE_FILE_NAME):
        return []
    lines = doc_index.build_front_matter(
        snapshot,
        path,
        extract_plain_text(new_decision.title),
        values,
        template if template.front_matter.fields else None,
    )
    has_no_blank_line = (
        template.front_matter.end
        and template.get_text(template.front_matter.end, template.front_matter.end + 1).strip()
    )
    return lines + [""] * bool(lines and not has_no_blank_line)


def _add_scope(front_matter_lines: list[str], globs: tuple[str, ...]) -> list[str]:
    if not globs:
        return front_matter_lines
    lines = front_matter_lines or ["---", "---", ""]
    end = lines.index("---", 1)
    items = [f"  - {format_yaml_scalar(glob, '"')}" for glob in globs]
    return [*lines[:end], "scope:", *items, *lines[end:]]


def render_record(
    snapshot: ProjectSnapshot, template: Document, path: str, new_decision: NewDecision
) -> bytes:
    lines = _add_scope(_render_front_matter(snapshot, template, path, new_decision), new_decision.scope)
    lines += render_entry(template, record.locate_entries(template)[0], new_decision)
    line_ending = "\r\n" if b"\r\n" in template.data else "\n"
    return "".join(line + line_ending for line in lines).encode()
