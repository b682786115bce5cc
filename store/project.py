"""The facade that front ends use to read a project's entries, diagnostics and stored state."""

from docurator.store.core.actor import Actor
from docurator.store.sources.snapshot import ProjectSnapshot
from docurator.store.storage.database import StateDatabase
from docurator.store.workspace.location import ProjectLocation
lazy from docurator.store.core.entries import (
    BoardItem,
    BoardSection,
    Decision,
    Diagnostic,
    Lesson,
    Rule,
    Skill,
    Term,
    WorkPlan,
)
lazy from docurator.store.sources import board, commands, decisions, glossary, intents, rules, skills
lazy from docurator.store.sources.sparse_diagnostics import list_sparse_diagnostics
lazy from docurator.store.storage.fact_table import SCAN_TOPIC, has_fact
lazy from docurator.store.storage.search_index import SearchIndex

SOURCES = ("glossary", "decisions", "board", "skills", "rules", "intents")


def _list_source_diagnostics(snapshot: ProjectSnapshot, source: str) -> list[Diagnostic]:
    match source:
        case "glossary":
            return glossary.list_diagnostics(snapshot)
        case "decisions":
            return decisions.list_diagnostics(snapshot)
        case "board":
            return board.list_diagnostics(snapshot)
        case "skills":
            return skills.list_diagnostics(snapshot) + commands.list_diagnostics(snapshot)
        case "rules":
            return rules.list_diagnostics(snapshot)
        case "intents":
            return intents.list_diagnostics(snapshot)
    return []


class Project(ProjectSnapshot):
    """A project's entries. Each list is in file order and reflects the files at the last `refresh`."""

    def __init__(self, location: ProjectLocation, actor: Actor, timeout_seconds: float = 10.0) -> None:
        """Every write is attributed to `actor`. `timeout_seconds` is the maximum wait for a lock."""
        super().__init__(location)
        self.actor = actor
        self.database = StateDatabase(location, timeout_seconds)
        self.idle_search_index: SearchIndex | None = None  # see `retrieval.search.release_index`

    def clone_for_thread(self) -> Project:
        """Return a copy for another thread. It shares parsed files but refreshes independently."""
        clone = Project(self.location, self.actor, self.database.timeout_seconds)
        self.cache.share_entries(clone.cache)
        return clone

    def open_location(self, location: ProjectLocation) -> Project:
        """Return the project at `location`, with the same actor, timeout and `may_walk` setting."""
        project = Project(location, self.actor, self.database.timeout_seconds)
        project.layout_loader.may_walk = self.layout_loader.may_walk
        return project

    def has_baseline(self) -> bool:
        """Return whether the first run has recorded the baseline of accepted text."""
        return has_fact(self.database, self.location.prefix, SCAN_TOPIC, "trusted")

    def list_terms(self) -> list[Term]:
        return list(glossary.list_terms(self))

    def list_decisions(self) -> list[Decision]:
        return list(decisions.list_decisions(self))

    def list_sections(self) -> list[BoardSection]:
        return list(board.list_sections(self))

    def list_items(self) -> list[BoardItem]:
        return list(board.list_items(self))

    def list_plans(self) -> list[WorkPlan]:
        return list(board.list_plans(self))

    def list_lessons(self) -> list[Lesson]:
        return list(board.list_lessons(self))

    def list_skills(self) -> list[Skill]:
        return list(skills.list_skills(self))

    def list_rules(self) -> list[Rule]:
        return list(rules.list_rules(self))

    def list_diagnostics(self, *sources: str) -> list[Diagnostic]:
        """Return the diagnostics of `sources` (default: all), with `kind` set to the source name."""
        diagnostics = [
            p._replace(kind=name) for name in sources or SOURCES for p in _list_source_diagnostics(self, name)
        ]
        diagnostics += [d for d in list_sparse_diagnostics(self) if d.kind in (sources or SOURCES)]
        symlink_message = "is a link that leaves the project, so it is not read."
        diagnostics += [
            Diagnostic(path, 1, "OUTSIDE_PROJECT", f"{path} {symlink_message}")
            for path in self.list_paths("outside")
        ]
        diagnostics += [
            Diagnostic(path or ".", 1, "UNLISTED", f"The directory {path or '.'} cannot be listed: {reason}.")
            for path, reason in self.list_path_values("unlisted")
        ]
        encoding_message = "has a name that is not UTF-8, so it is not read. Rename it."
        return diagnostics + [
            Diagnostic(p, 1, "UNREADABLE", f"{p} {encoding_message}") for p in self.list_paths("misnamed")
        ]
