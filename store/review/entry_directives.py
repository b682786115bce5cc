"""Index what the project's rules, skills, lessons and active decisions require or forbid."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from docurator.store.core.directives import Directive, extract_directives, list_lookup_keys
from docurator.store.core.entries import Decision, Lesson, Rule, Skill
from docurator.store.core.related_entry import RelatedEntry
from docurator.store.project import Project

type _Entry = Decision | Lesson | Rule | Skill


def _parse_file(path: str, data: bytes) -> list[tuple[Any, ...]]:
    return [*map(tuple, extract_directives(data.decode("utf-8-sig", "replace"), include_plain_words=False))]


class EntryDirectives:
    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def _directives_by_key(self) -> dict[str, list[tuple[str, Directive]]]:
        project = self._project
        paths = project.list_paths("rules", "protocol", "skill", "lesson", "record", "decision_log")
        rows_by_path = project.cache.parse_files(
            "directives", [*dict.fromkeys(paths)], project.read_bytes, _parse_file, lambda *_: []
        )
        index: dict[str, list[tuple[str, Directive]]] = {}
        for path, rows in rows_by_path.items():
            for directive in map(Directive._make, rows):
                for key in list_lookup_keys(directive):
                    index.setdefault(key, []).append((path, directive))
        return index

    @cached_property
    def _entries_by_path(self) -> dict[str, list[tuple[str, _Entry]]]:
        project = self._project
        decisions = (item for item in project.list_decisions() if item.status == "active")
        index: dict[str, list[tuple[str, _Entry]]] = {}
        for kind, entries in (
            ("rule", project.list_rules()),
            ("skill", project.list_skills()),
            ("lesson", project.list_lessons()),
            ("decision", decisions),
        ):
            for entry in entries:
                index.setdefault(entry.path, []).append((kind, entry))
        return index

    def iter_candidates(self, key: str) -> Iterator[tuple[str, Directive]]:
        """Yield the path and directive of each existing directive with the lookup key `key`."""
        return iter(self._directives_by_key.get(key, ()))

    def find_entry(self, path: str, directive: Directive) -> RelatedEntry | None:
        """Return the current entry that contains `directive`, or None if there is none."""
        for kind, entry in self._entries_by_path.get(path, ()):
            if entry.line <= directive.line <= entry.end:
                title = entry.name if isinstance(entry, Skill) else entry.title
                return RelatedEntry(kind, entry.id, title, path, directive.line, directive.sentence)
        return None
