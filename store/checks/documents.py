"""Rules that apply to the text of any document."""

import re
from collections.abc import Iterator
from functools import cache

from docurator.store.checks.context import CheckContext, RuleSkipped, is_template
from docurator.store.checks.finding import WARNING, Finding
from docurator.store.checks.links import list_parsed_documents, load_linked_documents
from docurator.store.core.dates import is_future
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import format_count
from docurator.store.workspace.file_kinds import DOC_DIRECTORIES
lazy from docurator.store.checks.metadata_extraction import scan_credentials

_TEXT_EXTENSIONS = (".txt", ".rst", ".adoc", ".env", ".ini", ".toml", ".yaml", ".yml")


def check_unreadable_documents(context: CheckContext) -> Iterator[Finding]:
    sparse_count = 0
    for path, metadata in context.compute_once(load_linked_documents).items():
        if metadata.unavailable_reason == "sparse":
            sparse_count += 1
        elif metadata.read_error:
            line, reason = metadata.read_error
            fix = "Until then it is not checked. To skip it, add it to `check.exclude`."
            is_error = path in context.kinds and metadata.unavailable_reason != "symlink"
            yield Finding(path, line, reason, fix, severity="" if is_error else WARNING)
    if sparse_count:
        raise RuleSkipped(f"this sparse checkout excludes {format_count(sparse_count, 'document')}.")


def check_conflict_markers(context: CheckContext) -> Iterator[Finding]:
    for path, metadata in context.documents.items():
        if metadata.conflict_line and not context.is_sample(path):
            fix = "Keep the correct side, and delete the marker lines."
            severity = WARNING if metadata.conflict_in_code and path not in context.kinds else ""
            yield Finding(
                path, metadata.conflict_line, "A merge conflict is left unresolved.", fix, severity=severity
            )


def check_invalid_dates(context: CheckContext) -> Iterator[Finding]:
    """Report invalid dates.

    An unlabelled date is checked only in memory files, because other documents quote invalid dates on
    purpose. A date in a code span is checked only on a board, whose log uses that format, and not on a line
    that repeats a decision.
    """
    get_decision_lines = cache(
        lambda: {(d.board_path, d.board_line) for d in context.project.list_decisions()}
    )
    for path, metadata in context.compute_once(list_parsed_documents).items():
        for line, label, _, date_error in metadata.dates:
            is_checked = (
                context.kinds.get(path) == "board" if label == "`" else label or path in context.kinds
            )
            quotes_decision = label == "`" and is_checked and (path, line) in get_decision_lines()
            if date_error and is_checked and not quotes_decision and not is_template(path):
                severity = "" if date_error.endswith("real date") else WARNING
                yield Finding(
                    path, line, f"{date_error}.", "Write the correct date as YYYY-MM-DD.", severity=severity
                )


def check_future_dates(context: CheckContext) -> Iterator[Finding]:
    dated_lines = [
        (path, line, day)
        for path, metadata in context.compute_once(list_parsed_documents).items()
        for line, label, day, _ in metadata.dates
        if path in context.kinds or label.lower() not in ("date", "日期")  # else it may announce an event
    ]
    waiting_sections = (section for section in context.project.list_sections() if section.role == "waiting")
    since_section_ids = {
        s.id
        for s in waiting_sections
        if re.search(r"(?i)\|\W{0,4}since\W{0,4}\|", context.project.read_entry_text(s))
    }
    items = (
        item
        for item in context.project.list_items()
        if item.role == "log" or item.section in since_section_ids
    )
    dated_lines += [(item.path, item.line, item.date) for item in items]
    for path, line, day in dated_lines:
        if day and is_future(day) and not is_template(path):
            yield Finding(path, line, f"{day} is in the future.", "Write the date on which it happened.")


def check_credentials(context: CheckContext) -> Iterator[Finding]:
    credentials_by_path = {
        path: metadata.credentials
        for path, metadata in context.documents.items()
        if not context.is_sample(path)
    }
    for path, matches in (credentials_by_path | _scan_other_files(context)).items():
        for line, kind, digest in matches:
            message = f"This looks like a credential: [{kind} masked]."
            fix = "Revoke it, then put a placeholder such as <TOKEN> here. Git's history still contains it."
            yield Finding(path, line, message, fix, subject=f"{kind} {digest}")


def _scan_other_files(context: CheckContext) -> dict[str, tuple[tuple[int, str, str], ...]]:
    """Return credentials by path for Intent objects and text files in documentation directories."""

    def scan_file(path: str, data: bytes) -> tuple[tuple[int, str, str], ...]:
        return scan_credentials(data.decode("utf-8", "replace"))

    def skip_unreadable_file(path: str, error: DocuratorError) -> tuple[tuple[int, str, str], ...]:
        return ()

    paths = [
        path
        for path in context.files.paths
        if path.startswith(".intent/")
        or (path.endswith(_TEXT_EXTENSIONS) and path.partition("/")[0] in DOC_DIRECTORIES)
    ]
    paths = [path for path in paths if not context.is_excluded(path) and not context.is_sample(path)]
    return context.project.cache.parse_files(
        "check.credentials", paths, context.project.read_bytes, scan_file, skip_unreadable_file
    )
