"""Check rules for text that a host in use drops without a message."""

from collections.abc import Iterator
from typing import Any

from docurator.store.checks.context import CheckContext
from docurator.store.checks.finding import Finding
from docurator.store.claims.cache import load_or_compute
from docurator.store.loading.model import Omission
from docurator.store.loading.tree import RecordingTree
from docurator.store.storage.cache import compute_digest
lazy from docurator.store.loading.context import list_omissions

_MAX_NESTED_FINDINGS = 3


def _list_omissions(context: CheckContext) -> list[Omission]:
    tree = RecordingTree(context.project)

    def compute_rows() -> tuple[Any, list[str] | None]:
        rows = [*map(tuple, list_omissions(tree))]
        return rows, None if context.project.commit_id else sorted(tree.accessed_paths)

    # A new file can be the target of a symlink in an unchanged directory.
    listing = "\0".join((*tree.list_memory_paths(), *context.files.paths))
    key = (context.project.commit_id, compute_digest(listing.encode("utf-8", "surrogateescape")))
    rows = load_or_compute(context.project, "check.omissions", key, compute_rows, reads_history=False)
    omissions = map(Omission._make, rows)
    return [omission for omission in omissions if not context.is_excluded(omission.path)]


def _list_findings(context: CheckContext, *codes: str) -> list[Finding]:
    return [
        Finding(omission.path, omission.line, omission.message, omission.fix, subject=omission.code)
        for omission in context.compute_once(_list_omissions)
        if omission.code in codes
    ]


def check_truncated_files(context: CheckContext) -> list[Finding]:
    return _list_findings(context, "truncated")


def check_unloaded_files(context: CheckContext) -> Iterator[Finding]:
    """Report rules that never load. Many hidden nested files have one cause, so they form one finding."""
    yield from _list_findings(context, "import-depth", "rule-suffix")
    findings = _list_findings(context, "hidden")
    yield from (finding for finding in findings if "/" not in finding.path)
    nested = [finding for finding in findings if "/" in finding.path]
    if len(nested) > _MAX_NESTED_FINDINGS:
        suffix = f" The same applies to {len(nested) - 1} more, which `docurator context` lists."
        nested = [nested[0]._replace(message=nested[0].message + suffix)]
    yield from nested


def check_unloadable_skills(context: CheckContext) -> Iterator[Finding]:
    """Report skills that cannot load, except those whose front matter `not-understood` reports."""
    diagnostics = context.project.list_diagnostics("skills")
    reported_paths = {
        diagnostic.path for diagnostic in diagnostics if diagnostic.code.endswith("FRONT_MATTER")
    }
    return (finding for finding in _list_findings(context, "skill") if finding.path not in reported_paths)
