"""Render a glossary as one self-contained HTML page. The output is deterministic."""

import re
from functools import cache, lru_cache
from importlib.resources import files

from jinja2 import Environment, StrictUndefined, Template
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from docurator.store.core.entries import Term
from docurator.store.core.redaction import RedactedText, redact_text
from docurator.store.core.text import escape_control_characters
from docurator.store.sources.glossary import Glossary, Layout

_UI_STRINGS = {
    "lang": ("en", "zh"),
    "title": ("Glossary", "术语表"),
    "columns": (
        "Term|Type|Definition|Source / owner|Maintenance rule|Boundary / deprecated meaning|Last modified"
        "|Trigger frequency|Confirmation status",
        "术语|类型|定义|来源 / 负责人|维护规则|边界 / 废弃含义|最后修改|触发频率|确认状态",
    ),
    "active": ("confirmed", "已确认"),
    "unconfirmed": ("needs user confirmation", "待确认"),
    "deprecated": ("deprecated", "已废弃"),
    "aliases": ("Also called: ", "别名："),
    "avoid": ("Avoid: ", "避免："),
    "deprecated_meaning": ("Deprecated meaning: ", "废弃含义："),
    "replaced_by": ("Replaced by: ", "改用："),
    "generated": ("Generated from {}. Make changes there.", "由 {} 生成，请在该文件中修改。"),
    "search": ("Search", "搜索"),
    "status": ("Any status", "全部状态"),
    "type": ("Any type", "全部类型"),
    "section": ("Any section", "全部分组"),
    "order": ("File order", "文件顺序"),
    "theme": ("Light / dark", "浅色 / 深色"),
    "empty": ("No terms yet.", "还没有术语。"),
    "unmatched": ("No term matches.", "没有匹配的术语。"),
}
_MARKUP = re.compile(r"[*_`\[\\&~\n]")
# Code and escapes are matched first, because a comment marker within them is text.
_LITERAL_OR_COMMENT = re.compile(
    r"(?P<literal>^ *(?P<fence>```|~~~)[^`\n]*\n.*?^ *(?P=fence)|\\."
    r"|(?<!`)(?P<ticks>`++)(?:(?!\n\n).){1,1000}?(?<!`)(?P=ticks)(?!`))"
    r"|^ *<!--(?:-?>|.*?(?:-->|\Z))\n*|<!--(?:-?>|.*?(?:-->|\Z))",
    re.DOTALL | re.MULTILINE,
)


@cache
def _load_template() -> Template:
    source = files(__package__).joinpath("page.html.jinja").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, keep_trailing_newline=True, undefined=StrictUndefined)
    return environment.from_string(source)


@cache
def _get_inline_parser() -> MarkdownIt:
    """Return a parser that renders only emphasis and code.

    HTML is escaped, and a link or image is reduced to its text.
    """
    markdown = MarkdownIt("zero")
    markdown.enable(["backticks", "emphasis", "strikethrough", "escape", "link", "image"])
    for rule in ("link_open", "link_close"):
        markdown.add_render_rule(rule, lambda *_: "")
    markdown.add_render_rule("image", lambda _, tokens, index, *args: str(escape(tokens[index].content)))
    return markdown


@lru_cache(maxsize=50_000)
def _sanitize_text(text: str) -> str:
    """Return `text` redacted, and with unprintable characters escaped."""
    text = redact_text(text)
    return text if text.isprintable() else escape_control_characters(text)


def _remove_comments(text: str) -> str:
    if "<!--" not in text:
        return text
    return _LITERAL_OR_COMMENT.sub(lambda match: match["literal"] or "", text).strip()


@lru_cache(maxsize=50_000)
def _render_inline_html(text: str) -> Markup:
    """Render `text` as one line of HTML. Line breaks are preserved, except soft wraps within a sentence."""
    text = _sanitize_text(_remove_comments(text))
    if not _MARKUP.search(text):
        return escape(text)
    pieces = re.split(r"(?m)^ *(?:```|~~~).*$", text)
    pieces[1::2] = (f"<pre>{escape(code.strip(chr(10)))}</pre>" for code in pieces[1::2])
    unwrapped = (re.sub(r"(?<=\S)\n(?! *(?:[-*+>|]|\d+\.) |\n)", " ", prose.strip()) for prose in pieces[::2])
    pieces[::2] = map(_get_inline_parser().renderInline, unwrapped)
    return Markup("".join(pieces).replace("\n", "<br>"))


def _render_cell(term: Term, text: str, labels: dict[str, str], *note_fields: str) -> Markup:
    html = _render_inline_html(text)
    for field in note_fields:
        value = getattr(term, field)
        if note := _render_inline_html(value if isinstance(value, str) else ", ".join(value)):
            html += Markup("<small>{}{}</small>").format(labels[field], note)
    return html


def _get_stated_status(term: Term, layout: Layout) -> str:
    """Return the status of `term`, or "" if it is active only because the file states none."""
    return term.status if term.status != "active" or layout.has_status else ""


@lru_cache(maxsize=2)
def render_page(file_name: str, glossary: Glossary) -> RedactedText:
    """Return the page's HTML, with one line per term so that git and undo can merge separate changes."""
    labels = {key: texts[glossary.is_chinese] for key, texts in _UI_STRINGS.items()}
    rows = [
        (
            term,
            _sanitize_text(term.name),
            _sanitize_text(term.section),
            (
                _render_inline_html(term.type),
                _render_cell(term, term.definition, labels, "aliases"),
                _render_inline_html(term.source),
                _render_inline_html(term.maintenance),
                _render_cell(
                    term,
                    term.boundary,
                    labels,
                    "avoid",
                    "deprecated_meaning" if term.deprecated_meaning else "replaced_by",
                ),
            ),
            term.frequency if term.frequency or "frequency" in layout.fields else "",
            _get_stated_status(term, layout),
        )
        for term, layout in glossary.entries
        if term.name
    ]
    title = escape_control_characters(glossary.title) or labels["title"]
    html = _load_template().render(
        title=title, file_name=escape_control_characters(file_name), words=labels, rows=rows
    )
    return redact_text(html)  # removing markup can join the parts of a credential
