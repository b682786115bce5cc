"""Format findings for the commands that report them."""

from collections.abc import Iterator
from itertools import groupby

from docurator.cli.output import StyledText
from docurator.store.checks import Finding
from docurator.store.core.text import escape_control_characters

_LABEL_BY_SEVERITY = {"error": StyledText("✗ error  ", "red"), "warning": StyledText("! warning", "yellow")}


def sanitize_line(text: str) -> str:
    """Return `text` on one line, with control characters and inline CI commands (`##[`) escaped."""
    return escape_control_characters(text, keep="").replace("##[", "## [")


def serialize_finding(finding: Finding) -> dict[str, object]:
    keys: tuple[str, ...] = ("rule", "severity", "path", "line", "message", "fix", "fixable")
    keys += ("stale", "replacement") if finding.stale else ()
    return {key: getattr(finding, key) for key in keys}


def format_findings(all_findings: list[Finding]) -> Iterator[str | StyledText]:
    for path, group in groupby(all_findings, lambda finding: finding.path):
        findings = list(group)
        width, previous_fix = len(str(findings[-1].line)), ""
        yield StyledText(f"{'./' * path.lstrip().startswith('::')}{sanitize_line(path)}\n", "bold")
        for finding in findings:
            yield from (
                f"  {finding.line:>{width}}  ",
                _LABEL_BY_SEVERITY[finding.severity],
                f"  {sanitize_line(finding.message)}",
            )
            yield StyledText(f"  [{sanitize_line(finding.rule)}]\n", "dim")
            fix = sanitize_line(finding.fix) + " (--fix does it)" * finding.fixable
            if fix != previous_fix:
                yield StyledText(f"{'':{width + 4}}→ {fix}\n", "cyan")
            previous_fix = fix
        yield "\n"
