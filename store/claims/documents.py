"""Select the documents, and the lines in them, whose claims are checked."""

from typing import NamedTuple

from docurator.store.project import Project
from docurator.store.workspace.file_kinds import MARKDOWN_EXTENSIONS, is_toml_command


class DocumentScope(NamedTuple):
    kind: str  # rules, skill, glossary, decision, document
    line_ranges: tuple[tuple[int, int], ...] = ()  # 1-based and inclusive; empty for the whole file

    def contains_line(self, line: int) -> bool:
        return not self.line_ranges or any(first <= line <= last for first, last in self.line_ranges)


def list_instruction_scopes(project: Project) -> dict[str, DocumentScope]:
    """Return the scope of each rules file, skill file, command, subagent, glossary and active decision."""
    skill_directories = {path.rpartition("/")[0] for path in project.list_paths("skill")} - {""}
    scopes = {
        path: DocumentScope("skill" if path.rpartition("/")[0] in skill_directories else "rules")
        for path in project.list_paths("rules")
    }
    for path in project.list_paths("skill", "skill_file", "command", "subagent"):
        is_record = is_changelog(path) or path.endswith("/SOURCES.md")  # of what the skill's author read
        if (path.lower().endswith(MARKDOWN_EXTENSIONS) or is_toml_command(path)) and not is_record:
            scopes.setdefault(path, DocumentScope("skill"))
    for path in project.list_paths("glossary"):
        scopes.setdefault(path, DocumentScope("glossary"))
    ranges_by_path: dict[str, list[tuple[int, int]]] = {}
    for decision in project.list_decisions():
        if decision.status == "active":
            ranges_by_path.setdefault(decision.path, []).append((decision.line, decision.end))
    records = set(project.list_paths("record"))
    for path, ranges in ranges_by_path.items():
        scopes.setdefault(path, DocumentScope("decision", () if path in records else tuple(ranges)))
    return {
        path: scope
        for path, scope in scopes.items()
        if "/archive/" not in f"/{path}" or scope.kind != "rules"
    }


def is_changelog(path: str) -> bool:
    """A changelog names deleted files by design, and its dates belong to its entries."""
    return (
        path.lower()
        .rpartition("/")[2]
        .startswith(("changelog", "changes.", "history.", "news.", "release-notes"))
    )
