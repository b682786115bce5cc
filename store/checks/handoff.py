"""Rules that require work to be recorded in a new board log entry or a snap."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator

lazy from rapidfuzz import fuzz, process

from docurator.store.checks import baseline
from docurator.store.checks.changed_files import ChangedFiles
from docurator.store.checks.context import CheckContext, RuleSkipped
from docurator.store.checks.finding import Finding
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import format_count, normalize_name
from docurator.store.sources.board import list_board_paths as board_paths
from docurator.store.workspace.file_kinds import (
    BUNDLED_SKILL_NAME,
    INSTRUCTION_BLOCK_MARKERS,
    MARKDOWN_EXTENSIONS,
)
from docurator.store.workspace.git import run_git
lazy from docurator.store.markdown.document import parse_document, walk_blocks
lazy from docurator.store.markdown.inline import extract_plain_text
lazy from docurator.store.repairs.detection import apply_known_repairs
lazy from docurator.store.sources.board.reader import read_document
lazy from docurator.store.sources.glossary.page import get_page_path
lazy from docurator.store.sources.verification_dates import find_date_spans

_EXEMPT_KINDS = ("glossary", "record", "decision_log", "board", "index")
_MAX_LAG_DAYS = 7
_MIN_EDIT_SIMILARITY = 85  # percent similarity at which a line counts as an edit of an old one
_MIN_ENTRY_BYTES = 4
_LINK_TARGET = r"\[`?[\w./%-]{1,300}\.\w{1,8}`?(?=\]\()|\]\([^()\s]{0,500}\)|\]: \S+|(?:href|src)=\S+"


def check_missing_handoff(context: CheckContext) -> Iterator[Finding]:
    protocol_path, changes = context.require_protocol(), context.changes
    if protocol_path in changes.added_paths or changes.read_at_base(protocol_path) == [None]:
        raise RuleSkipped("the protocol file is newer than the base, so this change adopts it.")
    if _has_new_snap(changes):
        return
    record_directories = context.project.list_paths("record_folder")
    changed_paths = [
        path
        for path, (old_text, new_text) in changes.documents.items()
        if context.is_maintained(path) and context.kinds.get(path) not in _EXEMPT_KINDS
        if posixpath.dirname(path) not in record_directories or new_text is None
        if f"/{BUNDLED_SKILL_NAME}/" not in path
        and _normalize_content(path, old_text or "") != _normalize_content(path, new_text or "")
    ]
    changed_paths = _drop_repaired_paths(context, changed_paths)
    if not changed_paths and not context.base.is_explicit and _is_shallow(context):
        raise RuleSkipped("this clone is shallow and no base is given, so committed changes may go unseen.")
    boards = [path for path in context.project.list_paths("board") if path in changes.documents]
    if not changed_paths or any(
        _has_new_log_entry(context, path, *changes.documents[path]) for path in boards
    ):
        return
    board = context.get_first_path("board") or protocol_path
    log_lines = (s.line for s in context.project.list_sections() if s.role == "log" and s.path == board)
    changed_description = changed_paths[0] + (
        f" and {format_count(len(changed_paths) - 1, 'other document')}" if changed_paths[1:] else ""
    )
    message = f"{changed_description} changed since {context.base.description}, with no new log line or snap."
    fix = 'Say in a few words what changed and what is next: `docurator log "…" --next "…"`.'
    yield Finding(board, next(log_lines, 1), message, fix)


def _drop_repaired_paths(context: CheckContext, paths: list[str]) -> list[str]:
    """Drop the documents whose two versions differ only in the repairs of stale tokens."""
    old_texts, new_texts = {}, {}
    for path in paths:
        old_text, new_text = context.changes.documents[path]
        if old_text and new_text:
            old_texts[path], new_texts[path] = old_text, new_text
    repaired_texts = apply_known_repairs(context.project, old_texts)
    candidates = {path: new_texts[path] for path in old_texts if repaired_texts[path] != old_texts[path]}
    repaired_paths = {
        path
        for path, text in apply_known_repairs(context.project, candidates).items()
        if _normalize_content(path, text) == _normalize_content(path, repaired_texts[path])
    }
    return [path for path in paths if path not in repaired_paths]


def check_board_lag(context: CheckContext) -> Iterator[Finding]:
    """Report a board that is more than `_MAX_LAG_DAYS` older than the newest work commit.

    Compares commit timestamps, never the clock. Commits that change only documents are not work.
    """
    context.require_protocol()
    location, boards = context.project.location, board_paths(context.project)
    if not context.base.commit:
        raise RuleSkipped(context.base.description)
    head = context.project.commit_id or "HEAD"
    last_board_commit = (
        run_git(location, "rev-list", "-1", "--timestamp", head, "--", *boards, ".intent/snaps")
        if boards
        else ""
    )
    if not last_board_commit:
        return
    board_timestamp, commit = last_board_commit.split()
    if _is_shallow(context) and not run_git(location, "rev-parse", f"{commit}^@"):
        raise RuleSkipped("this clone is too shallow to show when the board last changed.")
    exclude_pathspecs = [
        f":(exclude,icase)*{suffix}" for suffix in (*MARKDOWN_EXTENSIONS, ".intent/*", baseline.BASELINE_FILE)
    ]
    exclude_pathspecs += [
        f":(exclude,literal){get_page_path(path)}" for path in context.project.list_paths("glossary")
    ]
    arguments = (
        "rev-list",
        "-1",
        "--timestamp",
        "--no-merges",
        f"{commit}..{head}",
        "--",
        ".",
        *exclude_pathspecs,
    )
    last_work_commit = run_git(location, "--no-literal-pathspecs", *arguments)
    lag_days = (int(last_work_commit.split()[0]) - int(board_timestamp)) / 86400 if last_work_commit else 0
    if lag_days > _MAX_LAG_DAYS and not _has_uncommitted_handoff(context, boards):
        message = f"The board is {int(lag_days)} days behind the newest work."
        yield Finding(boards[0], 1, message, 'Bring it up to date, as with `docurator log "…"`.')


def _is_shallow(context: CheckContext) -> bool:
    return os.path.exists(os.path.join(context.project.location.common_dir, "shallow"))


def _has_new_snap(changes: ChangedFiles) -> bool:
    return any(re.fullmatch(r"\.intent/snaps/.+\.json", path) for path in changes.added_paths)


def _has_uncommitted_handoff(context: CheckContext, boards: list[str]) -> bool:
    if context.project.commit_id:
        return False
    changes = ChangedFiles(context.project, "HEAD", context.files.untracked_paths, boards.__contains__)
    return bool(changes.documents) or _has_new_snap(changes)


def _normalize_content(path: str, text: str) -> str:
    """Return `text` without whitespace, link targets, stamps and the block that `init` adds."""
    try:
        document = parse_document(path, text.encode())
    except DocuratorError:
        return text
    lines = list(document.lines)
    for date_span in find_date_spans(document):
        line = lines[date_span.line - 1]
        remainder = line.replace(date_span.text or line, "")
        lines[date_span.line - 1] = remainder if any(map(str.isalnum, remainder)) else ""
    content = "\n".join(line for line in lines if line.strip() not in ("---", "metadata:"))
    return "".join(
        re.sub(_LINK_TARGET, "", re.sub("(?s)" + ".*?".join(INSTRUCTION_BLOCK_MARKERS), "", content)).split()
    )


def _count_log_entries(context: CheckContext, path: str, text: str | None) -> Counter[str]:
    """Return the entries of a board's log as a multiset, ignoring line wrapping and markup."""
    try:
        document = context.project.select_section(parse_document(path, (text or "").encode()), "board")
    except DocuratorError:
        return Counter()
    log_entries = [entry for entry in read_document(document).entries if entry.role == "log"]
    log_line_indexes = {line for entry in log_entries for line in range(entry.line - 1, entry.end)}
    texts = (
        " · ".join(block.cells) or block.text
        for block in walk_blocks(document.blocks)
        if block.start in log_line_indexes and block.kind in ("paragraph", "row")
    )
    return Counter(
        " · ".join(map(_filter_alphanumeric, normalize_name(extract_plain_text(text)).split("·")))
        for text in texts
    )


def _filter_alphanumeric(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _is_meaningful_entry(line: str) -> bool:
    """Return whether `line` has content besides the date and author fields of Fragment's log format."""
    fields = line.split(" · ")
    letters = "".join(filter(str.isalpha, "".join(fields[2:] if len(fields) > 2 else fields)))
    return len(letters.removesuffix("next").encode()) >= _MIN_ENTRY_BYTES and not line.startswith(
        "archivedsession"
    )


def _has_new_log_entry(context: CheckContext, path: str, old_text: str | None, new_text: str | None) -> bool:
    old_entries, new_entries = (_count_log_entries(context, path, text) for text in (old_text, new_text))
    removed_entries = list(old_entries - new_entries)
    return any(
        _is_meaningful_entry(line)
        and not process.extractOne(
            line, removed_entries, scorer=fuzz.ratio, score_cutoff=_MIN_EDIT_SIMILARITY
        )
        for line in new_entries.keys() - old_entries.keys()
    )
