"""Separate the findings that a change introduced from those that its base already had."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from docurator.store.checks.finding import Finding
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import collapse_whitespace
from docurator.store.project import Project

_VOLATILE_NUMBER = re.compile(r"(?<=line )\d+|(?<=\.md:)\d+|\d+(?= days| more)")


class _Identity(NamedTuple):
    path: str
    rule: str
    subject: str
    line_text: str


# From most to least specific: the same line, an edited line in the same file, a line moved to another file.
_MATCH_KEYS: tuple[Callable[[_Identity], object], ...] = (
    lambda identity: identity,
    lambda identity: identity._replace(line_text=""),
    lambda identity: identity._replace(path=""),
)


def _list_identities(project: Project, findings: list[Finding]) -> list[_Identity]:
    @cache
    def read_lines(path: str) -> list[str]:
        with suppress(DocuratorError):
            return project.read_text(path).split("\n")
        return []

    return [
        _Identity(
            finding.path,
            finding.rule,
            finding.stale
            or finding.subject
            or _VOLATILE_NUMBER.sub("", finding.message.replace(finding.path, "")),
            collapse_whitespace("".join(read_lines(finding.path)[finding.line - 1 : finding.line])),
        )
        for finding in findings
    ]


def find_preexisting(
    project: Project, findings: list[Finding], base_project: Project, base_findings: list[Finding]
) -> set[Finding]:
    """Return the `findings` that match one of `base_findings`. Each of those matches at most one."""
    unmatched = dict(zip(findings, _list_identities(project, findings), strict=True))
    base_identities = _list_identities(base_project, base_findings)
    for get_key in _MATCH_KEYS:
        candidates: dict[object, list[_Identity]] = {}
        for identity in base_identities:
            candidates.setdefault(get_key(identity), []).append(identity)
        for finding, identity in list(unmatched.items()):
            if matches := candidates.get(get_key(identity)):
                matches.pop()
                del unmatched[finding]
        base_identities = [identity for matches in candidates.values() for identity in matches]
    return set(findings) - unmatched.keys()
