"""One file per term: a title and a paragraph, as in the glossary directory of a static site."""

import re

from docurator.store.core.text import normalize_name
from docurator.store.markdown.document import Block, Document
from docurator.store.markdown.front_matter import FrontMatter, read_front_matter, set_field
from docurator.store.sources.glossary import Layout, keywords
from docurator.store.sources.glossary.escaping import escape_name, split_inline_fields
from docurator.store.sources.glossary.field_parser import format_name_list
from docurator.store.sources.glossary.formats import TermCandidate, extract_name
from docurator.store.sources.glossary.formats.html_elements import decode_html

_NAME_KEYS = ("title", "term")
_DEFINITION_KEYS = ("definition", "short_definition", "short_description", "oneliner")
_ALIAS_KEYS = ("aka", "aliases", "synonyms")
_IDENTITY_KEYS = ("id", "term_id", "slug", "permalink", "url")  # two pages must not share these
# A template macro, an MDX import, an image or a callout.
_NON_DEFINITION = re.compile(
    r"(?s)(?:\s*\{[{%][^{}]*[}%]\}|\s*!\[[^\]]*\]\([^()]*\))+|(?:import|export) .*|\[!.*|:::.*"
)


def _get_stem(path: str) -> str:
    """Return "cart" for `glossary/cart.md` or `glossary/cart/index.md`, and "" for any other `path`."""
    parts = path.rpartition(".")[0].split("/")
    if parts[-1].lower() in ("index", "_index", "readme"):
        parts.pop()
    return parts[-1] if len(parts) > 1 and keywords.GLOSSARY_DIRECTORY.fullmatch(parts[-2].lower()) else ""


def _is_content(block: Block) -> bool:
    if block.kind == "html":
        return bool(re.match(r"(?i)\s*<p>", block.text))
    is_remark = block.kind == "quote" and re.match(r"\*\*[^*]+(?::\*\*|\*\*:)", block.leading_text)
    return not is_remark and not _NON_DEFINITION.fullmatch(block.leading_text)


def find_candidate(document: Document, has_entries: bool) -> TermCandidate | None:
    """Return the term that `document` defines, if it is a titled file in a glossary directory.

    If the file `has_entries` in another format, a title such as "Payment terms" marks a list.
    """
    if not _get_stem(document.path):
        return None
    blocks = list(filter(_is_content, document.blocks))
    name = document.front_matter.get(*_NAME_KEYS)
    if blocks and blocks[0].kind == "heading" and (blocks[0].level == 1 or not name):
        heading_name = extract_name(blocks.pop(0).text)
        name = name or heading_name
    if (
        blocks
        and blocks[0].kind == "heading"
        and keywords.resolve_column_field(blocks[0].text) == "definition"
    ):
        blocks.pop(0)
    title = normalize_name(name)
    names_glossary = keywords.GLOSSARY_TITLE.search(title) and (
        has_entries or " " not in title or "glos" in title
    )
    if not name or names_glossary or keywords.LETTER_HEADING.fullmatch(title):
        return None
    line_count = len(document.lines)
    if blocks and blocks[0].kind in ("paragraph", "quote", "html"):
        return TermCandidate(name, 0, line_count, Layout("file", body_offset=blocks[0].start))
    if not blocks and document.front_matter.get(*_DEFINITION_KEYS):
        return TermCandidate(name, 0, line_count, Layout("file", body_offset=line_count))
    return None


def _find_body_end(lines: list[str], layout: Layout) -> int:
    indexes = range(layout.body_offset + 1, len(lines))
    return next((i for i in indexes if re.match(r"#|```|<!--|>?\s*$", lines[i])), len(lines))


def get_body_source(lines: list[str], layout: Layout) -> str:
    """Return the first paragraph or, in a file without one, the definition in the front matter."""
    body = "\n".join(lines[layout.body_offset : _find_body_end(lines, layout)]).strip()
    if body.startswith(">"):
        return re.sub(r"(?m)^>[^\S\n]?", "", body)
    return body or read_front_matter(lines).get(*_DEFINITION_KEYS)


def _list_aliases(front_matter: FrontMatter) -> list[str]:
    """Hugo's `aliases` are URLs, and the items of a list of mappings include its keys."""
    fields = (front_matter.fields[key] for key in _ALIAS_KEYS if key in front_matter.fields)
    return [
        name
        for field in fields
        if {"title", "name"}.isdisjoint(field.items)
        for name in field.items or [field.value]
        if name and "/" not in name
    ]


def parse_fields(lines: list[str], layout: Layout) -> dict[str, str]:
    body, front_matter = get_body_source(lines, layout), read_front_matter(lines)
    fields = {"definition": decode_html(body) if body.lower().startswith("<p>") else body}
    if aliases := _list_aliases(front_matter):
        # An edit writes all aliases, including these, after the definition.
        fields["aliases"] = split_inline_fields(body)[1].get("aliases") or format_name_list(aliases)
    if keywords.DEPRECATED.match(status := front_matter.get("status")):
        fields["status"] = status
    return fields


def render_entry(lines: list[str], old_name: str, layout: Layout, name: str, body: str) -> list[str]:
    """Return `lines` with `body` and, unless it is empty, `name` in place of the term's own."""
    head, tail = lines[: layout.body_offset], lines[_find_body_end(lines, layout) :]
    body_lines = body.split("\n")
    if layout.body_offset == len(lines):
        head.append("")
    elif lines[layout.body_offset].startswith(">"):
        body_lines = [f"> {line}".rstrip() for line in body_lines]
    if name:
        front_matter = read_front_matter(head)
        head[front_matter.end :] = (
            line.replace(old_name, escape_name(name), 1)
            if extract_name(line.strip("# ")) == old_name
            else line
            for line in head[front_matter.end :]
        )
        for key in _NAME_KEYS:
            if (front_matter := read_front_matter(head)).get(key) == old_name:
                start, end, field_lines = set_field(head, front_matter, key, name)
                head[start:end] = field_lines
    return head + body_lines + tail


def list_identity_spans(front_matter: FrontMatter) -> list[tuple[int, int]]:
    """Return the line spans of the fields that identify a page, which a copy must omit."""
    fields = front_matter.fields
    return [
        (field.line, field.end)
        for key, field in fields.items()
        if key in _IDENTITY_KEYS or (key == "aliases" and "/" in field.value)
    ]
