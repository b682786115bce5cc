"""Combine the automatic fixes into one plan."""

import posixpath
import re
from contextlib import suppress
from urllib.parse import quote, unquote

from docurator.store.checks.finding import Finding
from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import collapse_whitespace
from docurator.store.markdown.source import Splice
from docurator.store.project import Project
from docurator.store.review.write_paths import validate_write_path
from docurator.store.sources import doc_index
from docurator.store.sources.glossary import page, parse_glossary_bytes
from docurator.store.sources.snapshot import parse_valid_document

FIXABLE_RULES = ("dead-link", "not-indexed", "page-out-of-step")


class FixPlanner:
    """`plan` fixes `fixed_findings`. A finding whose file is not writable is skipped."""

    def __init__(self, project: Project, findings: list[Finding]) -> None:
        self._project = project
        self._new_contents: dict[str, bytes] = {}
        self.fixed_findings: list[Finding] = []
        dead_links_by_path: dict[str, list[Finding]] = {}
        for finding in findings:
            if finding.fixable and finding.rule == "dead-link":
                dead_links_by_path.setdefault(finding.path, []).append(finding)
        for path, dead_links in dead_links_by_path.items():
            with suppress(DocuratorError):
                self._fix_links(path, dead_links)
        if unindexed_findings := [finding for finding in findings if finding.rule == "not-indexed"]:
            with suppress(DocuratorError):
                self._add_index_entries(unindexed_findings)
        for finding in findings:
            if finding.fixable and finding.rule == "page-out-of-step":
                with suppress(DocuratorError):
                    self._regenerate_page(finding)

    @property
    def plan(self) -> Plan:
        return [
            FileChange(path, self._project.read_bytes(path), new_data)
            for path, new_data in self._new_contents.items()
        ]

    def _fix_links(self, path: str, findings: list[Finding]) -> None:
        validate_write_path(self._project, path)
        document = parse_valid_document(path, self._project.read_bytes(path) or b"")
        lines: dict[int, str] = {}
        for finding in findings:
            old_target, new_path = finding.fix_arguments
            line_index = finding.line - 1
            line = lines.get(line_index, document.lines[line_index])
            lines[line_index] = _replace_link_target(
                line, old_target, self._format_link_target(path, old_target, new_path)
            )
            if lines[line_index] != document.lines[line_index]:
                self.fixed_findings.append(finding)
        data = self._new_contents[path] = document.apply_splices(
            *(Splice(line_index, line_index + 1, [line]) for line_index, line in lines.items())
        )
        if path in self._project.list_paths("glossary"):
            page_change = page.sync_managed_page(
                self._project, path, data, parse_glossary_bytes(self._project, path, data)
            )
            if page_change and page_change.after:
                self._new_contents[page_change.path] = page_change.after

    def _format_link_target(self, source_path: str, old_target: str, new_path: str) -> str:
        """Return a link to `new_path` in the style of `old_target`: root-relative, with "./", or bare."""
        if old_target.startswith("/"):
            target = "/" + posixpath.normpath(self._project.location.prefix + new_path)
        else:
            target = posixpath.relpath("/" + new_path, "/" + posixpath.dirname(source_path))
            target = "./" + target if old_target.startswith("./") and not target.startswith("..") else target
        return re.sub(r"[\s()<>#?%\"'|&\\]", lambda match: quote(match[0]), target)

    def _add_index_entries(self, findings: list[Finding]) -> None:
        """Add `findings` to the index in one parse, appending a new list if there is none to extend."""
        path = self._project.list_paths("index")[0]
        validate_write_path(self._project, path)
        index_document = parse_valid_document(
            path, self._new_contents.get(path) or self._project.read_bytes(path) or b""
        )
        entries, splices, appended_lines = doc_index.list_index_entries(index_document), [], []
        relinked_paths = {
            fixed_finding.fix_arguments[-1]
            for fixed_finding in self.fixed_findings
            if fixed_finding.path == path
        }
        for finding in findings:
            if finding.path in relinked_paths:
                continue
            if splice := doc_index.build_entry_splice(
                index_document, entries, finding.path, finding.fix_arguments[0]
            ):
                splices.append(splice)
            else:
                title = re.sub(r"[\[\]\\]", r"\\\g<0>", collapse_whitespace(finding.fix_arguments[0]))
                appended_lines.append(f"- [{title}]({doc_index.make_link_target(finding.path, path)})")
        end = len(index_document.lines)
        self._new_contents[path] = index_document.apply_splices(
            *splices, *[Splice(end, end, ["", *appended_lines])] * bool(appended_lines)
        )
        self.fixed_findings += findings

    def _regenerate_page(self, finding: Finding) -> None:
        change = page.regenerate_page(self._project, finding.fix_arguments[0])
        # `_fix_links` may already have regenerated the page
        self._new_contents.setdefault(change.path, change.after or b"")
        self.fixed_findings.append(finding)


def _replace_link_target(line: str, old_target: str, new_target: str) -> str:
    """Replace `old_target` with `new_target` in `line`, including a label that only repeats the path."""
    spellings = "|".join(map(re.escape, {old_target, unquote(old_target), quote(old_target)}))
    target_pattern = rf"(\]\(\s*<?|\]:\s*<?|(?:href|src)\s*=\s*[\"']?|^\s*)(?:{spellings})(?=[)#?>\"'\s]|$)"
    label_pattern = rf"(\[`?)(?:{spellings})(?=`?\]\()"
    new_line = re.sub(target_pattern, lambda match: match[1] + new_target, line)
    return (
        re.sub(label_pattern, lambda match: match[1] + unquote(new_target), new_line)
        if new_line != line
        else line
    )
