"""Generate the index entry and the front matter of a new document from those of its siblings."""

import posixpath
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from docurator.store.core.changes import FileChange
from docurator.store.core.dates import get_today
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import collapse_whitespace, normalize_name
from docurator.store.markdown.document import Block, Document, walk_blocks
from docurator.store.markdown.front_matter import set_field
from docurator.store.markdown.inline import extract_links, extract_plain_text
from docurator.store.markdown.source import Splice
from docurator.store.markdown.tables import render_new_row
from docurator.store.sources.snapshot import ProjectSnapshot, parse_valid_document
from docurator.store.workspace.file_kinds import AGENT_DOC_DIRECTORY, MARKDOWN_EXTENSIONS, is_in_package

# Maps a column header and a sibling's cell text to the new document's cell text, or None if unknown.
CellResolver = Callable[[str, str], str | None]

_LINK = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\](?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])")
_NUMBERED_NAME = re.compile(r"(\D{0,12})(\d+)([\s.:：—–·-]*)(.*)")
_LIST_MARKER = re.compile(r"([\s>]*)(\d*)([-*+.)]\s*)")
_CLOSING_BRACKETS = {"(": ")", "（": "）"}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DIRECTORY_KEYS = ("owner", "layout", "parent", "type", "doc_type", "kind")
_DOCUMENT_SPECIFIC_KEY = re.compile(
    "supersed|replace|reason|tags|author|decid|maker|consulted|informed|depends|link|scope"
)
_EXCLUDED_SIBLING = re.compile(r"readme\.|index\.|.*template", re.IGNORECASE)


class IndexEntry(NamedTuple):
    """A table row or list item that links to `path`. `target` is the link's literal target."""

    path: str
    target: str
    block: Block
    parent: Block


def resolve_link(source_path: str, target: str) -> str:
    """Return the project path of the link `target` in `source_path`, or "" for a URL or an anchor."""
    target_path = unquote(target.partition("#")[0])
    if not target_path or ":" in target_path:
        return ""
    return posixpath.normpath(posixpath.join(posixpath.dirname(source_path), target_path)).lstrip("/")


def make_link_target(path: str, source_path: str) -> str:
    """Return the percent-encoded relative link target from `source_path` to `path`."""
    relative_path = posixpath.relpath(path, posixpath.dirname(source_path) or ".")
    return re.sub(r"[\s()<>#%|]", lambda char: "".join(f"%{b:02X}" for b in char[0].encode()), relative_path)


def list_index_entries(index: Document) -> list[IndexEntry]:
    """Return each row and list item of `index` that links to a Markdown file, with its first such link."""
    entries = []
    for parent in walk_blocks(index.blocks):
        for block in parent.children if parent.kind in ("table", "list") else ():
            for link in extract_links(" ".join(block.cells) or block.leading_text, index.env):
                if (path := resolve_link(index.path, link.target)).lower().endswith(MARKDOWN_EXTENSIONS):
                    entries.append(IndexEntry(path, link.target, block, parent))
                    break
    return sorted(entries, key=lambda entry: entry.block.start)


def find_index(snapshot: ProjectSnapshot, path: str) -> str:
    """Return the index that should list `path`, or "". A site's index does not list unpublished documents."""
    indexes = snapshot.list_paths("index")
    if snapshot.get_document_directory() == AGENT_DOC_DIRECTORY and not snapshot.settings["paths.index"]:
        is_unpublished = is_in_package(path, AGENT_DOC_DIRECTORY)
        indexes.sort(key=lambda index: is_in_package(index, AGENT_DOC_DIRECTORY) != is_unpublished)
        indexes = [
            index for index in indexes if not is_unpublished or is_in_package(index, AGENT_DOC_DIRECTORY)
        ]
    return next(iter(indexes), "")


def add_index_entry(
    snapshot: ProjectSnapshot, path: str, description: str, data: bytes | None = None
) -> FileChange | None:
    """Return the change that adds `path` to the project's index.

    `data` is the index content if the plan has already modified it; `before` is always read from disk. Return
    None if no index lists documents, or if the index already lists `path`.
    """
    if index_path := find_index(snapshot, path):
        before = snapshot.read_bytes(index_path)
        index = parse_valid_document(index_path, (before or b"") if data is None else data)
        entries = list_index_entries(index)
        if (
            entries
            and path != index_path
            and (splice := build_entry_splice(index, entries, path, description))
        ):
            return FileChange(index_path, before, index.apply_splices(splice))
    return None


def build_entry_splice(
    index: Document,
    entries: list[IndexEntry],
    path: str,
    description: str,
    resolve_cell: CellResolver = lambda *_: None,
) -> Splice | None:
    """Return the splice that inserts `path` among the `entries` of its directory, preserving their order."""
    if any(entry.path == path for entry in entries):
        return None
    directory = posixpath.dirname(path)
    siblings = [entry for entry in entries if posixpath.dirname(entry.path) == directory]
    siblings = [
        entry for entry in siblings if not _EXCLUDED_SIBLING.match(_get_basename(entry.path))
    ] or siblings
    if not siblings and (table := _find_directory_table(index, directory)):
        target = make_link_target(path, index.path)
        cells = [f"[`{unquote(target)}`]({target})", *[""] * (len(table.children[0].cells) - 1)]
        return Splice(
            table.end,
            table.end,
            [_format_row(index, table, cells, 0, collapse_whitespace(description), resolve_cell)],
        )
    if not entries:
        return None
    template, line_index = (
        _find_insertion_point(siblings, path) if siblings else (entries[-1], entries[-1].parent.end)
    )
    return Splice(
        line_index,
        line_index,
        [_format_entry(index, template, path, collapse_whitespace(description), resolve_cell, line_index)],
    )


def _get_basename(path: str) -> str:
    return posixpath.basename(path)


def _find_directory_table(index: Document, directory: str) -> Block | None:
    """Return the table for the first document in `directory`, or None.

    This is an empty table in the directory's own index, or a table under a heading that names the directory.
    """
    heading, is_directory_index = "", posixpath.dirname(index.path) == directory
    for block in index.blocks:
        heading = normalize_name(block.text) if block.kind == "heading" else heading
        if block.kind == "table":
            is_empty = not any(cell.strip("—–- ") for row in block.children[1:] for cell in row.cells)
            if (
                is_empty
                if is_directory_index
                else directory and normalize_name(_get_basename(directory)) in heading
            ):
                return block
    return None


def _find_insertion_point(siblings: list[IndexEntry], path: str) -> tuple[IndexEntry, int]:
    """Return the sibling to use as a template and the line index at which to insert `path`.

    Insert in sort order only if all `siblings` are sorted; otherwise append.
    """
    paths = [entry.path for entry in siblings]
    if len(set(paths)) > 1 and paths == sorted(paths, reverse=True):
        successors = [entry for entry in siblings if entry.path < path]
    else:
        successors = [entry for entry in siblings if entry.path > path and paths == sorted(paths)]
    return (
        (successors[0], successors[0].block.start) if successors else (siblings[-1], siblings[-1].block.end)
    )


def _format_label(label: str, old_target: str, new_target: str, description: str) -> str:
    """Return a link label in the format of `label`: a path, a number, a title, or a number and a title."""
    old_stem, new_stem = (posixpath.splitext(_get_basename(target))[0] for target in (old_target, new_target))
    for old_form, new_form in (
        (old_target, new_target),
        (_get_basename(old_target), _get_basename(new_target)),
        (old_stem, new_stem),
    ):
        if label.strip("`*_").removeprefix("./") == old_form:
            return label.replace(old_form, new_form)
    label_match, old_match, new_match = map(_NUMBERED_NAME.match, (label.strip("`*_"), old_stem, new_stem))
    if label_match and old_match and new_match and int(label_match[2]) == int(old_match[2]):
        digits = new_match[2].lstrip("0").zfill(len(label_match[2]) if label_match[2][0] == "0" else 1)
        return label.replace(
            label_match[0],
            label_match[1] + digits + (label_match[3] + description if label_match[4] else label_match[3]),
        )
    return description


def _format_entry(
    index: Document,
    template: IndexEntry,
    path: str,
    description: str,
    resolve_cell: CellResolver,
    line_index: int,
) -> str:
    target = make_link_target(path, index.path)
    texts = template.block.cells or [collapse_whitespace(template.block.leading_text)]
    column, link = next(
        ((cell_index, match) for cell_index, text in enumerate(texts) if (match := _LINK.search(text))),
        (0, None),
    )
    old_target = unquote(template.target.partition("#")[0]).removeprefix("./")
    title = re.sub(r"(?<!\\)([\[\]])", r"\\\1", description)
    label = _format_label(link[1] if link else old_target, old_target, unquote(target), title)
    new_link = f"[{label}]({'./' * template.target.startswith('./')}{target})"
    remaining_description = "" if label.endswith(title) else description
    if template.block.cells:
        cells = [new_link if cell_index == column else text for cell_index, text in enumerate(texts)]
        return _format_row(index, template.parent, cells, column, remaining_description, resolve_cell)
    marker = _LIST_MARKER.match(index.lines[template.block.start])
    prefix = "- "
    if marker:
        prefix = (
            marker[1] + (marker[2] and str(int(marker[2]) + (line_index > template.block.start))) + marker[3]
        )
    head, tail = (texts[0][: link.start()], texts[0][link.end() :]) if link else ("", "")
    emphasis = head if head in ("**", "*", "_") else ""
    head, tail = head.removeprefix(emphasis), tail.removeprefix(emphasis)
    stripped_text = head.rstrip(" :：—–·-")
    head = (
        (resolve_cell("", stripped_text) or "") + head[len(stripped_text) :]
        if stripped_text and resolve_cell("", stripped_text)
        else ""
    )
    stripped_text = tail.lstrip(" :：—–·-(（")
    separator = tail[: len(tail) - len(stripped_text)] or " "
    text = (resolve_cell("", stripped_text.rstrip(")）")) or remaining_description) if stripped_text else ""
    return (
        prefix
        + head
        + emphasis
        + new_link
        + emphasis
        + (text and separator + text + _CLOSING_BRACKETS.get(separator[-1], ""))
    )


def _format_row(
    index: Document,
    table: Block,
    cells: list[str],
    link_column: int,
    description: str,
    resolve_cell: CellResolver,
) -> str:
    """Format a row from a sibling's `cells`, in which `link_column` already holds the new link.

    `description` fills the first column that `resolve_cell` does not resolve.
    """
    values = []
    for column, (header, cell) in enumerate(zip(table.children[0].cells, cells, strict=True)):
        value = cell if column == link_column else resolve_cell(extract_plain_text(header), cell)
        if value is None:
            value, description = description or "—", ""
        values.append(value)
    return render_new_row(index, table, values)


def build_front_matter(
    snapshot: ProjectSnapshot,
    path: str,
    title: str,
    values: Mapping[str, str] | None = None,
    template_document: Document | None = None,
) -> list[str]:
    """Return front matter lines for `path`, with delimiters, based on its siblings; [] if they have none.

    The id, title, status and dates are derived for the new document, and `values` overrides any sibling key.
    Document-specific keys such as `tags` are omitted. `template_document` selects the sibling to copy.
    """
    siblings = _load_sibling_documents(snapshot, path)
    template = template_document or next(iter(siblings), None)
    if template is None:
        return []
    lines = []
    for key, field in template.front_matter.fields.items():
        is_shared = len(siblings) > 1 and all(
            sibling.front_matter.get(key) == field.value for sibling in siblings
        )
        value = (values or {}).get(key) or _derive_field_value(
            key.lower(), field.value, template.path, path, title
        )
        if "." in key:
            continue
        if value:
            lines += set_field(template.lines, template.front_matter, key, value).lines
        elif field.value and (
            key in _DIRECTORY_KEYS or (is_shared and not _DOCUMENT_SPECIFIC_KEY.search(key))
        ):
            lines += template.lines[field.line : field.end]
    return ["---", *lines, "---"] if lines else []


def _load_sibling_documents(snapshot: ProjectSnapshot, path: str) -> list[Document]:
    """Return the last three documents in the directory of `path`.

    If there are none and the project has a protocol file, return the index.
    """
    directory = posixpath.dirname(path) + "/"
    sibling_paths = [
        candidate_path
        for candidate_path in snapshot.list_paths("record", "plan", "lesson", "document", "rules")
        if candidate_path.startswith(directory)
        and "/" not in candidate_path[len(directory) :]
        and candidate_path != path
    ]
    sibling_paths = [
        candidate_path
        for candidate_path in sibling_paths
        if not _EXCLUDED_SIBLING.match(_get_basename(candidate_path))
    ][::-1][:3]
    index_paths = snapshot.list_paths("index")[:1] if snapshot.list_paths("protocol") else []
    documents = []
    for candidate_path in sibling_paths or [
        candidate_path for candidate_path in index_paths if path.startswith(posixpath.dirname(candidate_path))
    ]:
        try:
            documents.append(snapshot.load_document(candidate_path))
        except DocuratorError:
            continue
    return documents


def _derive_field_value(key: str, template_value: str, template_path: str, path: str, title: str) -> str:
    old_stem, new_stem = (
        posixpath.splitext(_get_basename(file_path))[0] for file_path in (template_path, path)
    )
    old_match, new_match = _NUMBERED_NAME.match(old_stem), _NUMBERED_NAME.match(new_stem)
    if key in ("title", "sidebar_label", "name"):
        return _format_label(template_value, old_stem, new_stem, title)
    if key == "status":
        return "active"
    if _ISO_DATE.match(template_value):
        return get_today() if not re.search("due|next|expir|until|_by|-by", key) else ""
    if key in ("id", "slug") and old_stem in template_value:
        return template_value.replace(old_stem, new_stem)
    if key in ("id", "number", "adr", "nav_order", "sidebar_position", "weight"):
        if old_match and new_match and re.search(r"\d", template_value):
            label = _format_label(template_value, old_stem, new_stem, new_stem)
            return str(int(new_match[2])) if template_value.isdigit() and not label.isdigit() else label
        kind = _get_basename(posixpath.dirname(path)).removesuffix("s")
        return f"{kind}-{new_match[2] if new_match and not new_match[1] else new_stem}" if key == "id" else ""
    return ""


def prepend_front_matter(snapshot: ProjectSnapshot, path: str, text: str) -> str:
    """Return `text` prefixed with front matter based on its siblings, with its first heading as the title."""
    heading = next(
        (line.lstrip("# ") for line in text.splitlines() if line.startswith("#")), _get_basename(path)
    )
    lines = build_front_matter(snapshot, path, heading)
    return "\n".join([*lines, "", text]) if lines else text
