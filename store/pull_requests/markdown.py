"""Render a `BranchDiff` as GitHub-flavored Markdown, for a pull-request comment or a job summary.

The project's text appears only in code spans and `<pre>` blocks, or as plain words. It therefore cannot form
markup, a link, a mention, an issue reference or a workflow command.
"""

import html
import re
from collections.abc import Iterator

from docurator.store.checks.finding import ERROR, Finding
from docurator.store.core.redaction import RedactedText, redact_text
from docurator.store.core.related_entry import RelatedEntry
from docurator.store.core.text import escape_control_characters, format_count, truncate_text
from docurator.store.core.word_diff import Segment
from docurator.store.pull_requests.model import BranchDiff, MemoryChange, TouchedDecision
from docurator.store.pull_requests.presentation import build_excerpt, format_summary, format_token_change

MAX_CHARACTERS = 60_000  # GitHub rejects a comment of more than 65,536
_MAX_SECTION_CHARACTERS = 10_000  # for each section but the entries
_MAX_EXCERPT_LINES, _MAX_LINE_CHARACTERS, _MAX_SPAN_CHARACTERS, _MAX_PATHS = 30, 600, 300, 5
_PLAIN_WORD = re.compile(r"(?!(?i:gh)-)\(?[^\W_]+(?:[-',][^\W_]+)*\)?[.,;:?]?\)?")
_TAGS = frozendict(removed="del", added="ins")


def _format_code(text: str) -> str:
    text = truncate_text(escape_control_characters(redact_text(text), keep=""), _MAX_SPAN_CHARACTERS)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " * ("`" in text or not text)
    return f"{fence}{padding}{text.replace('##[', '## [')}{padding}{fence}"


def _format_location(item: MemoryChange | RelatedEntry | Finding) -> str:
    return _format_code(f"{item.path}:{item.line}")


def _format_prose(text: str) -> str:
    """Return a message with its code spans, and any other word with special characters, as code."""
    text = truncate_text(escape_control_characters(redact_text(text), keep=""), _MAX_LINE_CHARACTERS)

    def format_word(match: re.Match[str]) -> str:
        if _PLAIN_WORD.fullmatch(match[0]):
            return match[0]
        return _format_code(match["code"] or match["word"]) + match["punctuation"]

    return re.sub(r"(?:`(?P<code>[^`]+)`|(?P<word>\S+?))(?P<punctuation>[.,;:]?)(?=\s|$)", format_word, text)


def _format_excerpt_line(segments: list[Segment], uses_tags: bool) -> str:
    """Unchanged text is shortened first, so that a change late in a long line stays visible."""
    parts, remaining = [], _MAX_LINE_CHARACTERS
    is_long = sum(len(segment.text) for segment in segments) > remaining
    for operation, text in segments:
        if is_long and operation == "equal" and len(text) > 100:
            text = f"{text[:45]} … {text[-45:]}"
        text, remaining = text if len(text) <= remaining else text[:remaining] + "…", remaining - len(text)
        text = html.escape(escape_control_characters(text, keep="\t"), quote=False)
        text = text.replace("::", ":&#58;").replace("#[", "#&#91;")
        tag = _TAGS.get(operation) if uses_tags else None
        parts.append(f"<{tag}>{text}</{tag}>" if tag else text)
        if remaining < 0:
            break
    return "".join(parts)


def _format_change(change: MemoryChange) -> str:
    transitions = "".join(f", {label} {_format_code(value)}" for label, value in change.list_transitions())
    label, location = f"{change.change.capitalize()} {change.kind}", _format_location(change)
    blocks = [f"**{label}** {_format_code(change.title)} in {location}{transitions}"]
    excerpt = build_excerpt(change, _MAX_EXCERPT_LINES)
    lines = [_format_excerpt_line(line, change.change != "added") for line in excerpt.lines]
    if excerpt.omitted_line_count:
        lines.append(f"… {format_count(excerpt.omitted_line_count, 'more line')}")
    if lines:
        blocks.append("<pre>\n" + "\n".join(lines) + "\n</pre>")
    related_lines = (
        f"- Related {entry.kind} {_format_code(entry.title)} in {_format_location(entry)}: "
        + _format_code(entry.excerpt)
        for entry in change.related
    )
    return "\n\n".join(filter(None, [*blocks, "\n".join(related_lines)])) + "\n"


def _format_finding(finding: Finding) -> str:
    label = "**Error**" if finding.severity == ERROR else "Warning"
    message = _format_prose(f"{finding.message} {finding.fix}")
    return f"- {label} at {_format_location(finding)}: {message} ({_format_code(finding.rule)})"


def _format_decision(touched: TouchedDecision) -> str:
    decision, paths = touched
    status = "" if decision.status == "active" else f", now {decision.status}"
    more = f" and {len(paths) - _MAX_PATHS} more" if len(paths) > _MAX_PATHS else ""
    listed_paths = ", ".join(map(_format_code, paths[:_MAX_PATHS]))
    return f"- {_format_code(decision.title)} in {_format_code(decision.path)}{status}: {listed_paths}{more}"


def _format_section(title: str, items: Iterator[str], item_count: int, budget: int) -> str:
    """Return the section with as many `items` as fit in `budget` characters; "" if there are none."""
    blocks = []
    for item in items:
        if (budget := budget - len(item) - 1) < 100:
            break
        blocks.append(item)
    if len(blocks) < item_count:
        blocks.append(f"\n{item_count - len(blocks)} more did not fit. `docurator diff` lists them.")
    return f"\n#### {title}\n\n" + "\n".join(blocks).strip("\n") + "\n" if blocks else ""


def render_markdown(diff: BranchDiff) -> RedactedText:
    """Return at most `MAX_CHARACTERS` characters."""
    text = f"### Project memory: {_format_code(f'{diff.base}...{diff.head}')}\n\n{format_summary(diff)}\n"
    tokens = [f"- {tokens.title}: `{format_token_change(tokens)}`" for tokens in diff.token_changes]
    sections = (
        (
            "Warnings",
            (f"- Warning: {_format_prose(warning)}" for warning in diff.warnings),
            len(diff.warnings),
        ),
        ("New findings", map(_format_finding, diff.findings), len(diff.findings)),
        ("Decisions in scope", map(_format_decision, diff.decisions), len(diff.decisions)),
        ("Tokens always loaded", iter(tokens), len(tokens)),
        (
            "Added by `docurator init`, unmodified",
            (f"- {_format_code(path)}" for path in diff.init_paths),
            len(diff.init_paths),
        ),
    )
    text += "".join(_format_section(*section, _MAX_SECTION_CHARACTERS) for section in sections)
    changes = diff.authored_changes
    text += _format_section("Entries", map(_format_change, changes), len(changes), MAX_CHARACTERS - len(text))
    return redact_text(text)
