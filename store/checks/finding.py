"""Types for check rules and their results."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

lazy from docurator.store.checks.context import CheckContext

ERROR, WARNING, OFF = "error", "warning", "off"

_MAX_LISTED_RULES = 5


class Finding(NamedTuple):
    """One rule violation. A rule leaves `rule` empty, and sets `severity` only to downgrade to a warning.

    `subject` replaces `message` in the baseline key when the message can change for the same violation.
    `fix_arguments` is the input for `--fix`, and is empty if the fix is manual.
    """

    path: str
    line: int
    message: str
    fix: str
    rule: str = ""
    severity: str = ""
    subject: str = ""
    fix_arguments: tuple[str, ...] = ()
    stale: str | None = None  # for a claim or link: the token as written
    replacement: str | None = None

    @property
    def fixable(self) -> bool:
        return bool(self.fix_arguments)


class Rule(NamedTuple):
    """A check rule. `id` is stable: settings, baselines and scripts use it. `severity` is the default."""

    id: str
    severity: str
    description: str
    find_violations: Callable[[CheckContext], Iterable[Finding]]


class SkippedRules(NamedTuple):
    """With `is_failure`, an input of an error-level rule is unavailable, so the check cannot pass."""

    rules: tuple[str, ...]
    reason: str
    is_failure: bool = False

    def __str__(self) -> str:
        return f"Skipped {', '.join(self.rules)}{', so the check fails' * self.is_failure}: {self.reason}"

    def format_summary(self) -> str:
        """Return the note with a count instead of a long list of rules, unless the check fails."""
        if self.is_failure or len(self.rules) <= _MAX_LISTED_RULES:
            return str(self)
        return f"Skipped {len(self.rules)} rules: {self.reason}"


class Report(NamedTuple):
    """A check's result. `findings` are in file order; `baselined` are suppressed by the baseline file."""

    findings: list[Finding]
    skipped: list[SkippedRules]
    baselined: list[Finding]
    outdated_count: int  # baseline entries that no longer match a finding
    document_count: int
    sample_count: int  # documents skipped as test fixtures or vendored files
    base: str  # description of the comparison base; "" if there is none
    preexisting_count: int = 0  # findings that `new_only` omitted because the base has them

    @property
    def is_incomplete(self) -> bool:
        return any(skip.is_failure for skip in self.skipped)

    @property
    def error_count(self) -> int:
        return sum(finding.severity == ERROR for finding in self.findings)

    @property
    def warning_count(self) -> int:
        return len(self.findings) - self.error_count
