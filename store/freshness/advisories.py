"""Advisories on layer conventions.

Rules should change rarely, skills should verify their output, and neither should describe transient state.
"""

import re
from collections.abc import Iterator

from docurator.store.claims.repository import Repository
from docurator.store.core.dates import count_days_since
from docurator.store.core.errors import DocuratorError
from docurator.store.core.temporal_words import find_temporal_words
from docurator.store.core.text import format_count, normalize_name, truncate_text
from docurator.store.freshness.baseline import remove_whitespace
from docurator.store.freshness.context import AnalysisContext
from docurator.store.freshness.model import Advisory
from docurator.store.freshness.targets import FreshnessTarget
from docurator.store.sources.rules import reader
from docurator.store.sources.snapshot import parse_valid_document
from docurator.store.sources.verification_dates import find_date_spans

WINDOW_DAYS = 90
_MAX_VERSIONS = 40
_MIN_STATEMENT_BYTES = 20
_QUOTED = re.compile(r'"[^"]*"|“[^“”]*”')
_VERIFICATION_WORD = re.compile(
    r"(?i)(?<![a-z])(?:verif(?:y|ies|ication)|validat(?:e|es|ion)|(?:py)?tests?|check(?:s|list)?|lint|assert|confirm)"
    r"(?![a-z])|验证|校验|检查|测试|確認"
)
# In an instruction these do not imply transient state: "the current branch", "while it is running".
_IGNORED_TEMPORAL_WORDS = ("current", "latest", "running", "temporary", "当前", "最新", "运行中", "临时")


def check_layer_conventions(context: AnalysisContext) -> Iterator[Advisory]:
    target = context.target
    if target.kind == "skill" and not target.gate:
        body = context.repository.read_lines(target.path)[context.prose[0][0] - 1 :] if context.prose else []
        if not _VERIFICATION_WORD.search("\n".join(body)):
            yield Advisory(
                "no-check", "It has no checking step. Name a command that can fail in `metadata.verify`."
            )
    if target.kind in ("skill", "rule"):
        rows = (row for line, text in context.prose for row in enumerate(text.split("\n"), line))
        temporal_matches = [
            (line, word)
            for line, row in rows
            for word in find_temporal_words(_QUOTED.sub("", row))
            if word not in _IGNORED_TEMPORAL_WORDS
        ]
        if temporal_matches:
            quoted_words = ", ".join(dict.fromkeys(f'"{word}"' for _, word in temporal_matches))
            yield Advisory(
                "passing-state",
                f"It may describe transient state: {quoted_words}.",
                temporal_matches[0][0],
            )


def _iter_statements(context: AnalysisContext) -> Iterator[tuple[str, int, str]]:
    """Yield `(normalized text, line, source text)` for each paragraph or list item.

    Statements that refer to other rule files are skipped.
    """
    lines = context.repository.read_lines(context.target.path)
    for line, text in context.prose:
        source = re.sub(
            r"^[\s>]*(?:[-*+]|\d+[.)])\s", "", " ".join(lines[line - 1 : line + text.count("\n")])
        )
        normalized_text = "".join(re.findall(r"[^\W_]", normalize_name(source)))
        is_prose = text.strip() and not source.startswith(("#", "|"))
        if (
            is_prose
            and len(normalized_text.encode()) >= _MIN_STATEMENT_BYTES
            and not reader.INSTRUCTION_FILENAME.search(source)
        ):
            yield normalized_text, line, source


def find_duplicate_statements(contexts: list[AnalysisContext]) -> dict[str, Advisory]:
    """Return, by rule id, an advisory for its first statement that another instruction file repeats."""
    occurrences_by_text: dict[str, dict[str, tuple[str, int, str]]] = {}
    for context in (context for context in contexts if context.target.kind == "rule"):
        path = context.target.path
        for normalized_text, line, source in _iter_statements(context):
            occurrences_by_text.setdefault(normalized_text, {}).setdefault(
                path, (context.target.id, line, source)
            )
    advisories: dict[str, Advisory] = {}
    for occurrences in (occurrences for occurrences in occurrences_by_text.values() if len(occurrences) > 1):
        for path, (rule_id, line, source) in occurrences.items():
            other_path = next(other_path for other_path in occurrences if other_path != path)
            excerpt = truncate_text(source, 50)
            message = (
                f'"{excerpt}" is repeated in {other_path}:{occurrences[other_path][1]}. Keep it in one file.'
            )
            advisories.setdefault(rule_id, Advisory("repeated", message, line))
    return advisories


def list_change_days(repository: Repository, path: str) -> dict[str, list[str]]:
    """Return, by rule id, the dates within `WINDOW_DAYS` on which the rule's text changed.

    The rule's creation and its stamps do not count as changes.
    """
    history = repository.history
    recent_versions = [
        v
        for v in history.list_versions(path)
        if count_days_since(history.get_commit(v[0].commit).day) < WINDOW_DAYS
    ]
    recent_versions = [
        (change, name) for change, name in recent_versions[:_MAX_VERSIONS] if change.status == "M"
    ]

    def compute_change_days() -> dict[str, list[str]]:
        days_by_rule: dict[str, list[str]] = {}
        for change, name in recent_versions:
            before = _normalize_sections(path, repository.read_before_change(change, name))
            for rule_id, text in _normalize_sections(
                path, repository.read_at_commit(change.commit, name)
            ).items():
                if before.get(rule_id, text) != text:
                    days_by_rule.setdefault(rule_id, []).append(history.get_commit(change.commit).day)
        return {rule_id: sorted(set(days)) for rule_id, days in days_by_rule.items()}

    key = [history.get_commit(change.commit).id for change, _ in recent_versions]
    return (
        repository.snapshot.cache.get_or_compute(f"freshness.changes:{path!a}", key, compute_change_days)
        if recent_versions
        else {}
    )


def _normalize_sections(path: str, text: str | None) -> dict[str, str]:
    try:
        document = parse_valid_document(path, (text or "").encode())
    except DocuratorError:
        return {}
    stamp_lines = {date_span.line for date_span in find_date_spans(document)}
    return {
        rule.id: remove_whitespace(
            "".join(document.lines[n - 1] for n in range(rule.line, rule.end + 1) if n not in stamp_lines)
        )
        for rule in reader.read_document(document).entries
    }


def check_change_frequency(target: FreshnessTarget, change_days: list[str]) -> Iterator[Advisory]:
    """Yield an advisory if `change_days` has more than two dates and over one a month since the first."""
    if len(change_days) > max(2, count_days_since(change_days[0]) // 30 + 1 if change_days else 0):
        frequency_description = (
            f"It changed on {format_count(len(change_days), 'day')} since {change_days[0]}, more than "
            "once a month"
        )
        yield Advisory(
            "wrong-layer", f"{frequency_description}: it may belong in a skill or on the board.", target.line
        )
