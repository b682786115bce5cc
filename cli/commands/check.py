"""Fail when the documents are no longer true. It only reads, unless told to fix or to write the baseline.

Examples:
  docurator check
  docurator check --base origin/main --new-only --format github
  docurator check --fix"""

import argparse
import os
from collections import Counter
from collections.abc import Iterator

from docurator.cli import actor_detection
from docurator.cli.finding_output import format_findings, sanitize_line, serialize_finding
from docurator.cli.output import CommandResult, StyledText
from docurator.cli.progress import PROGRESS_LINE
from docurator.store import checks
from docurator.store.checks import Report, baseline
from docurator.store.checks.custom_rules import list_unallowed_commands
from docurator.store.core.text import escape_control_characters, format_count
from docurator.store.project import Project
lazy from docurator.store.freshness import allowlist

_CHECKLIST_MIN_FINDINGS = 8
_Spans = Iterator[str | StyledText]


def _parse_non_negative_int(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument(
        "--base", metavar="REF", help="measure changes from the merge base with REF (default: $BASE_REF)"
    )
    add_argument(
        "--format", choices=("text", "github"), default="text", help="github prints workflow annotations"
    )
    add_argument(
        "--max-warnings", metavar="N", type=_parse_non_negative_int, help="fail on more than N warnings"
    )
    add_argument(
        "--all",
        action="store_true",
        help="check every Markdown file, not only the memory and what it links to",
    )
    add_argument("--new-only", action="store_true", help="report only findings that the base does not have")
    add_argument("--run", action="store_true", help="allow the project's local commands for this call")
    add_argument("--fix", action="store_true", help="first apply the automatic fixes; `undo` reverts them")
    add_argument(
        "--write-baseline", action="store_true", help="accept today's findings, so that only new ones fail"
    )


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    base = args.base or os.environ.get("BASE_REF")
    notes = []
    if not (args.run or args.json):
        _confirm_custom_commands(project)
    if args.fix:
        fixed_findings = checks.fix_findings(project, base, args.all)
        notes += [f"Fixed {finding.path}:{finding.line} ({finding.rule})." for finding in fixed_findings]
        notes.append(
            "`docurator undo` takes the fixes back." if fixed_findings else "Nothing could be fixed."
        )
    if args.write_baseline:
        baseline_count = checks.write_baseline(project, base, args.run, args.all)
        notes.append(
            f"{baseline.BASELINE_FILE} now holds {format_count(baseline_count, 'finding')}. Commit it."
        )
    report = checks.check_project(project, base, args.run, _show_status, args.all, args.new_only)
    notes += _list_notes(report, args.json)
    exceeds_max_warnings = args.max_warnings is not None and report.warning_count > args.max_warnings
    if exceeds_max_warnings:
        notes.append(
            f"{format_count(report.warning_count, 'warning')}, and --max-warnings allows {args.max_warnings}."
        )
    failed = exceeds_max_warnings or report.error_count > 0 or report.is_incomplete
    if args.format == "github":
        text = [
            *_format_annotations(report, notes, project.location.prefix),
            *_format_summary(report, failed),
        ]
    else:
        note_spans = (StyledText(f"· {sanitize_line(note)}\n", "dim") for note in notes)
        text = [
            *format_findings(report.findings),
            *_format_checklist(report),
            *note_spans,
            *_format_summary(report, failed),
        ]
    return CommandResult(
        "check", [*map(serialize_finding, report.findings)], text, notes if args.json else (), int(failed)
    )


def _confirm_custom_commands(project: Project) -> None:
    for command in list_unallowed_commands(project):
        if actor_detection.prompt_confirmation(
            f"This project's check runs `{sanitize_line(command)}`. Allow that from now on?"
        ):
            allowlist.allow_command(project.location, command)


def _show_status(subject: str) -> None:
    PROGRESS_LINE.set_status(f"checking {subject}")


def _list_notes(report: Report, is_json: bool) -> list[str]:
    notes = [str(skipped) if is_json else skipped.format_summary() for skipped in report.skipped]
    if not is_json and any(finding.rule == "broken-instruction" for finding in report.findings):
        notes.append(
            "Open `docurator` to repair stale instructions, or accept one with"
            " `docurator ignore FILE:LINE --reason TEXT`."
        )
    if report.sample_count:
        notes.append(
            f"Skipped {format_count(report.sample_count, 'document')} in test, fixture or vendor directories."
        )
    if report.preexisting_count:
        notes.append(
            f"Left out {format_count(report.preexisting_count, 'finding')} that the base already has."
        )
    if report.outdated_count:
        fixed_count_text = format_count(report.outdated_count, "finding")
        notes.append(
            f"The baseline holds {fixed_count_text} now fixed. `docurator check --write-baseline` drops them."
        )
    return notes


def _format_checklist(report: Report) -> _Spans:
    """Yield finding counts by rule and incremental adoption hints, for a long report only."""
    fixable_count = sum(finding.fixable for finding in report.findings)
    if len(report.findings) < _CHECKLIST_MIN_FINDINGS:
        return
    yield StyledText("Checklist\n", "bold")
    counts = Counter((finding.severity, finding.rule) for finding in report.findings)
    for (severity, rule), count in sorted(counts.items(), key=lambda item: (item[0][0], -item[1])):
        file_count = len({finding.path for finding in report.findings if finding.rule == rule})
        yield (
            f"  [ ] {sanitize_line(rule)}: {format_count(count, severity)} in "
            f"{format_count(file_count, 'file')}\n"
        )
    if fixable_count:
        yield f"  Fix {fixable_count} of them now:  docurator check --fix\n"
    yield "  Accept the rest for now, so that only new findings fail:  docurator check --write-baseline\n"
    yield "  Soften or switch off a rule:  [check.severity] in docurator.toml\n\n"


def _format_summary(report: Report, failed: bool) -> _Spans:
    yield StyledText("FAILED", "red") if failed else StyledText("GREEN", "green")
    yield f": {format_count(report.error_count, 'error')} and {format_count(report.warning_count, 'warning')}"
    yield f" in {format_count(report.document_count, 'document')}"
    yield f", {len(report.baselined)} more in the baseline." if report.baselined else "."
    yield " Some rules could not run." * report.is_incomplete
    yield f" Changes are measured from {sanitize_line(report.base)}." if report.base else ""


def _escape_workflow_value(text: str, extra_characters: str = "") -> str:
    return escape_control_characters(
        text.translate({ord(char): f"%{ord(char):02X}" for char in "%\r\n" + extra_characters})
    )


def _format_annotations(report: Report, notes: list[str], prefix: str) -> _Spans:
    for finding in report.findings:
        properties = (
            f"file={_escape_workflow_value(prefix + finding.path, ':,')},line={finding.line}"
            f",title={_escape_workflow_value(finding.rule, ':,')}"
        )
        yield (
            f"::{finding.severity} "
            f"{properties}::{_escape_workflow_value(f'{finding.message} {finding.fix}')}\n"
        )
    for note in notes:
        yield f"::notice title=docurator check::{_escape_workflow_value(note)}\n"
