"""Rules for memory entries: terms, decisions and Intent objects."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from docurator.store.checks.context import CheckContext, RuleSkipped, is_template
from docurator.store.checks.finding import WARNING, Finding
from docurator.store.checks.links import resolve_links
from docurator.store.core.entries import Decision, Term
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import normalize_name
from docurator.store.sources import glossary
lazy from docurator.store.core.similarity import extract_keywords
lazy from docurator.store.history.doctor import check_integrity
lazy from docurator.store.sources.glossary.page import list_outdated_pages

_CODES_REPORTED_ELSEWHERE = (
    "BAD_DATE",
    "CONFLICT_MARKERS",
    "NOT_UTF8",
    "UNREADABLE",
    "NOT_CHECKED_OUT",
)
_MISCLASSIFIED_FILE_CODES = ("NOT_A_BOARD", "NOT_A_GLOSSARY")
_INACTIVE_STATUSES = ("superseded", "deprecated", "rejected")

_COMPONENT = re.compile(r"\s*<[A-Z]")  # in MDX, it renders text from another file


def check_parse_diagnostics(context: CheckContext) -> Iterator[Finding]:
    for diagnostic in context.project.list_diagnostics():
        metadata = context.documents.get(diagnostic.path)
        if diagnostic.code not in _CODES_REPORTED_ELSEWHERE + _MISCLASSIFIED_FILE_CODES and not (
            metadata and metadata.read_error
        ):
            fix = "Fix it, or agents will not receive all of this file."
            yield Finding(diagnostic.path, diagnostic.line, diagnostic.message, fix, subject=diagnostic.code)


def check_conflicting_terms(context: CheckContext) -> Iterator[Finding]:
    """Report terms that two glossaries of one scope define differently. A sub-package is its own scope."""
    first_by_name: dict[tuple[str, str], Term] = {}
    for term in context.project.list_terms():
        if term.status == "deprecated" or term.is_uncertain:
            continue
        first = first_by_name.setdefault((term.directory, normalize_name(term.name)), term)
        if first.path != term.path and extract_keywords(first.definition) != extract_keywords(
            term.definition
        ):
            message = f"{term.name} has another definition at {first.path}:{first.line}."
            yield Finding(
                term.path, term.line, message, "Keep one definition, or rename one.", subject=term.name
            )


def check_empty_definitions(context: CheckContext) -> Iterator[Finding]:
    for term in context.project.list_terms():
        if term.status == "deprecated" or any(map(str.isalnum, term.definition)):
            continue
        lines = context.read_lines(term.path)[term.line : term.line + 2]
        if not _COMPONENT.match("\n".join(lines)):
            severity = WARNING if term.status == "unconfirmed" or term.boundary or term.avoid else ""
            message = f"{term.name} has no definition."
            yield Finding(
                term.path, term.line, message, "Say what it means, or remove it.", severity=severity
            )


def check_outdated_pages(context: CheckContext) -> Iterator[Finding]:
    """Report HTML pages that differ from their glossary.

    A page that docurator did not generate is only a warning, because an approval does not update it.
    """
    for page in list_outdated_pages(context.project):
        finding = Finding(page.glossary, 1, page.message, "Run `docurator sync`.", subject=page.page)
        if not context.files.find_ignored_paths([page.page]):
            yield (
                finding._replace(severity=WARNING)
                if page.foreign
                else finding._replace(fix_arguments=(page.glossary,))
            )


def _find_matching_line(context: CheckContext, entry: Decision | Term, pattern: str) -> int:
    """Return the first line of `entry` that matches `pattern`, else `entry.line`."""
    lines = context.read_lines(entry.path)
    span = range(
        0 if context.kinds.get(entry.path) == "record" else entry.line - 1, min(entry.end, len(lines))
    )
    return next((index + 1 for index in span if re.search(pattern, lines[index], re.IGNORECASE)), entry.line)


def check_dangling_supersession(context: CheckContext) -> Iterator[Finding]:
    """Report supersession references to entries that do not exist.

    A successor may be a ticket, commit or phrase, so only ids and file names are checked.
    """
    decisions = context.project.list_decisions()
    known_ids = {name for decision in decisions for name in (decision.id, decision.id.partition("@")[0])}
    known_ids.update(
        metadata.get_field("id")[0] for metadata in context.documents.values() if metadata.front_matter
    )
    for path in context.project.list_paths("plan"):
        number = posixpath.basename(path).partition("-")[0]
        known_ids.add(f"plan-{number}")
    fix = "Name the one that is meant, or write it."
    for decision in decisions:
        for name in (decision.superseded_by, *decision.supersedes):
            if _is_missing(context, name, known_ids):
                line = _find_matching_line(
                    context, decision, r"(?:super[sc]ed|replace|取代|替代).{0,200}(?:\d|\.md)"
                )
                verb = "is superseded by" if name == decision.superseded_by else "supersedes"
                yield Finding(
                    decision.path, line, f'"{decision.title}" {verb} {name}, which does not exist.', fix
                )
    superseded_paths = {decision.path for decision in decisions if decision.superseded_by}
    plan_numbers = {name.removeprefix("plan-") for name in known_ids if name.startswith("plan-")}
    for path, metadata in context.maintained_documents.items():
        name, line = metadata.get_field("superseded-by")
        if (
            not is_template(path)
            and name
            and path not in superseded_paths
            and name not in plan_numbers
            and _is_missing(context, name, known_ids)
        ):
            yield Finding(path, line, f"It is superseded by {name}, which does not exist.", fix)


def _is_missing(context: CheckContext, name: str, known_ids: set[str]) -> bool:
    if not name or name in known_ids:
        return False
    if re.fullmatch(r"[^\s:]+\.md", name):
        return not context.files.find_by_name(posixpath.basename(name))
    return bool(
        re.fullmatch(r"(?i)(?:(?:adr|dec|dc?)[- ]?)?\d{1,5}|(?:decision|plan|lesson|runbook)-\S+", name)
    )


def check_dangling_replacements(context: CheckContext) -> Iterator[Finding]:
    for term in context.project.list_terms():
        with suppress(DocuratorError):  # an ambiguous name matches two terms, so it exists
            if term.replaced_by and not glossary.find_term(context.project, term.replaced_by):
                message = f"{term.name} is replaced by {term.replaced_by}, which is not in the glossary."
                line = _find_matching_line(context, term, re.escape(term.replaced_by))
                yield Finding(term.path, line, message, "Add that term, or name another.")


def check_inactive_citations(context: CheckContext) -> Iterator[Finding]:
    """Report board citations of inactive decisions.

    An approval updates the settled section but cannot reword other prose, so a citation there is only a
    warning.
    """
    inactive_decisions = [
        decision for decision in context.project.list_decisions() if decision.status in _INACTIVE_STATUSES
    ]
    if not inactive_decisions:
        return
    settled_citations = {(d.board_path, d.board_line): d for d in inactive_decisions if d.board_line}
    citations = dict(settled_citations)
    records = {d.path: d for d in inactive_decisions if context.kinds.get(d.path) == "record"}
    historical_ranges = [
        (s.path, s.line, s.end) for s in context.project.list_sections() if s.role in ("log", "settled")
    ]
    for link in context.compute_once(resolve_links):
        if link.resolved_path not in records or context.kinds.get(link.source) != "board":
            continue
        if not any(
            path == link.source and start <= link.line <= end for path, start, end in historical_ranges
        ):
            citations[link.source, link.line] = records[link.resolved_path]
    for (path, line), decision in citations.items():
        message = f'The board cites "{decision.title}", which is {decision.status}.'
        fix = (
            f"Cite {decision.superseded_by} instead." if decision.superseded_by else "Take it off the board."
        )
        yield Finding(path, line, message, fix, severity="" if (path, line) in settled_citations else WARNING)


def check_intent_graph(context: CheckContext) -> Iterator[Finding]:
    if not context.files.find_path(".intent"):
        return
    try:
        issues = check_integrity(context.project)
    except DocuratorError as error:
        raise RuleSkipped(error.message) from None
    for issue in issues:
        yield Finding(issue.path, 1, issue.message, "Correct the file; `docurator doctor` checks it again.")
