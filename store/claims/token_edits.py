"""Replace stale tokens. An edit identifies its line by content, so it survives edits of other lines."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from docurator.store.claims.model import ClaimResult
from docurator.store.markdown.source import Source, Splice


class TokenSpan(NamedTuple):
    line_index: int
    start: int
    end: int
    replacement: str


class TokenEdit(NamedTuple):
    """Replaces the token between the parts `before` and `after` of one line.

    A part lists its alternative texts: another stale token on the line may have been replaced meanwhile.
    Of the `match_count` lines that matched at draft time, the edit applies to the one at `match_index`.
    """

    path: str
    token: str
    replacement: str
    before: Sequence[Sequence[str]]
    after: Sequence[Sequence[str]]
    match_index: int = 0
    match_count: int = 1


def get_token_span(result: ClaimResult) -> TokenSpan:
    claim = result.claim
    return TokenSpan(claim.line - 1, claim.column, claim.end_column, result.replacement or "")


def list_repairable(results: Iterable[ClaimResult]) -> list[ClaimResult]:
    """Return the stale `results` that have a replacement, by position. Of overlapping spans, keep one."""
    candidates = [r for r in results if r.is_stale and r.replacement and r.replacement != r.claim.token]
    repairable: list[ClaimResult] = []
    for result in sorted(candidates, key=lambda r: (*r.claim[:3], -r.claim.end_column)):
        previous = repairable[-1].claim if repairable else None
        if not previous or previous[:2] != result.claim[:2] or previous.end_column <= result.claim.column:
            repairable.append(result)
    return repairable


def _list_matches(source: Source, edit: TokenEdit) -> list[TokenSpan]:
    before, after = (
        "".join(f"(?:{'|'.join(map(re.escape, part))})" for part in parts)
        for parts in (edit.before, edit.after)
    )
    pattern = re.compile(f"{before}({re.escape(edit.token)}){after}")
    return [
        TokenSpan(index, *match.span(1), edit.replacement)
        for index, line in enumerate(source.lines)
        if edit.token in line and (match := pattern.fullmatch(line))
    ]


def locate_edit(source: Source, edit: TokenEdit) -> TokenSpan | None:
    """Return the span of `edit` in `source`, or None if its line changed or has become ambiguous."""
    matches = _list_matches(source, edit)
    return matches[edit.match_index] if len(matches) == edit.match_count else None


def draft_edit(source: Source, result: ClaimResult, line_results: Sequence[ClaimResult]) -> TokenEdit | None:
    """Return the edit for `result`, one of the repairable `line_results` of its line.

    Return None if `source` has changed since the analysis.
    """
    span, parts, column = get_token_span(result), [], 0
    line = "".join(source.lines[span.line_index : span.line_index + 1])
    for other in line_results:
        parts += [[line[column : other.claim.column]], [other.claim.token, other.replacement or ""]]
        column = other.claim.end_column
    parts.append([line[column:]])
    index = 2 * line_results.index(result) + 1
    edit = TokenEdit(source.path, result.claim.token, span.replacement, parts[:index], parts[index + 1 :])
    matches = _list_matches(source, edit)
    if span not in matches:
        return None
    return edit._replace(match_index=matches.index(span), match_count=len(matches))


def replace_spans(source: Source, spans: Iterable[TokenSpan]) -> bytes:
    """Return the content of `source` with the non-overlapping `spans` replaced."""
    lines: dict[int, str] = {}
    for index, start, end, replacement in sorted(set(spans), reverse=True):
        line = lines.get(index, source.lines[index])
        lines[index] = line[:start] + replacement + line[end:]
    return source.apply_splices(*(Splice(index, index + 1, [line]) for index, line in lines.items()))
