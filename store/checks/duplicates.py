"""Rules for a term that is defined twice and a decision number that is used twice."""

import posixpath
import re
from collections.abc import Iterator

from docurator.store.checks.context import CheckContext
from docurator.store.checks.finding import WARNING, Finding
from docurator.store.core.entries import Decision, Term
from docurator.store.core.text import normalize_name
lazy from docurator.store.sources.decisions.slugs import (
    get_record_stem,
    make_slug,
    parse_file_name,
    split_decision_id,
)

_LANGUAGE_SUFFIX = re.compile(r"(?:[._][a-z]{2}(?:[-_][A-Za-z]{2,4})?)?\.\w+$")
_SUBNUMBER = re.compile(r"\D*\d+([a-z]|\.\d+)(?![^-_. ])")
_COMPANION_SLUG = re.compile(
    r"(?:^|-)(?:prd|findings|addendum|amendment|appendix|errata|supplement|critique|debate-log|evidence-gaps"
    r"|(?:review|implementation|research)-notes|implementation-plan)(?:-\w)?$"
    r"|^(?:addendum|amendment|appendix)-|^(?:review|notes|research|analysis|evidence)$"
)
_UPDATE_TITLE = re.compile(
    r"(?i)\W*(?:reassigned|revised|revisited|amended|updated|corrected|clarified|reopened|reversed|reverted"
    r"|superseded|resolved|continued|addendum|amendment|(?:update|revision|correction|clarification|follow-?up)"
    r"(?! \w))\b"
)
_MAX_COMPARED_DECISIONS = 50


def check_duplicate_terms(context: CheckContext) -> Iterator[Finding]:
    """Report terms defined twice in one glossary.

    Another section or notation may be a deliberate second meaning, so it yields a warning.
    """
    terms_by_name: dict[tuple[str, str], list[Term]] = {}
    for term in context.project.list_terms():
        if term.status != "deprecated":
            terms_by_name.setdefault((term.path, normalize_name(term.name)), []).append(term)
    for (path, _), terms in terms_by_name.items():
        if len(terms) == 1:
            continue
        first_by_usage: dict[tuple[str, bool, bool], Term] = {}
        for term in terms:
            is_code = context.read_lines(path)[term.line - 1].partition(term.name)[0].endswith("`")
            first_term = first_by_usage.setdefault((term.section, is_code, term.name.isupper()), term)
            if term is not terms[0]:
                severity, first_line = (
                    (WARNING, terms[0].line) if first_term is term else ("", first_term.line)
                )
                message = f"{term.name} is defined twice, first at line {first_line}."
                fix = "Merge the two, or rename one."
                yield Finding(path, term.line, message, fix, severity=severity, subject=term.name)


def check_duplicate_decisions(context: CheckContext) -> Iterator[Finding]:
    """Report duplicate decision numbers within one series of a records directory or decision log."""
    decisions_by_number: dict[tuple[str, str, str], list[Decision]] = {}
    for decision in context.project.list_decisions():
        kind = context.kinds.get(decision.path)
        if not decision.number or kind not in ("record", "decision_log"):
            continue
        container_path = posixpath.dirname(decision.path) if kind == "record" else decision.path
        key = container_path, split_decision_id(decision.id)[0], decision.number.lstrip("0")
        decisions = decisions_by_number.setdefault(key, [])
        conflicts = (other for other in decisions[:_MAX_COMPARED_DECISIONS] if _is_conflict(other, decision))
        if conflict := next(conflicts, None):
            yield Finding(
                decision.path,
                decision.line,
                _format_conflict(decision, conflict),
                "Give the later one the next free number.",
                subject=_format_conflict(decision, decisions[0]),  # the key in existing baselines
            )
        decisions.append(decision)


def _format_conflict(decision: Decision, other: Decision) -> str:
    return f'The number {decision.number} is also that of "{other.title}" in {other.path}.'


def _is_conflict(earlier: Decision, later: Decision) -> bool:
    """Return whether two entries with the same number are different decisions of one series."""
    if earlier.path == later.path:  # a log may list its newest entry first
        return not any(_UPDATE_TITLE.match(decision.title) for decision in (earlier, later))
    return earlier.series == later.series and not _is_companion(earlier.path, later.path)


def _is_companion(path: str, other_path: str) -> bool:
    """Return whether one record translates or supplements the other.

    For `0001-cart.md`, these are `0001-cart.fr.md`, `0001-cart-rollout.md`, `0001a-tax.md` and `0001-prd.md`.
    """
    if _LANGUAGE_SUFFIX.sub("", path) == _LANGUAGE_SUFFIX.sub("", other_path):
        return True
    stems = [posixpath.basename(get_record_stem(name)) for name in (path, other_path)]
    subnumbers = {match and match[1] for match in map(_SUBNUMBER.match, stems)}
    shorter_slug, longer_slug = sorted(
        (make_slug(parse_file_name(stem).words, 255) for stem in stems), key=len
    )
    return (
        len(subnumbers) > 1
        or longer_slug.startswith(shorter_slug + "-")
        or any(map(_COMPANION_SLUG.search, (shorter_slug, longer_slug)))
    )
