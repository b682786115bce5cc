"""List the entries that differ between two commits."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from docurator.store.commit_project import CommitProject
from docurator.store.core.redaction import redact_text
from docurator.store.pull_requests.entry_matching import EntryVersion, pair_entries
from docurator.store.pull_requests.model import MemoryChange
from docurator.store.retrieval.search_documents import SOURCES, SearchDocument
from docurator.store.review.comparison import is_equivalent
from docurator.store.workspace.files import UnavailableError

_ENTRY_KINDS = ("term", "decision", "rule", "skill", "lesson", "board", "plan", "intent", "snap")
_KIND_ORDER = (*_ENTRY_KINDS, "document")
_UNREADABLE_CODES = ("CONFLICT_MARKERS", "NOT_UTF8", "TOO_LARGE", "TOO_DEEP", "UNREADABLE", "NOT_CHECKED_OUT")
_STRUCTURE_LINE = re.compile(r"(?m)^(?:#+ .*|\|.*\n[-|: ]+|-{3,})$")
_INSTRUCTION_FILE_KINDS = ("glossary", "rules", "protocol")


class _Side:
    """The memory of one commit."""

    def __init__(self, project: CommitProject) -> None:
        self.project = project
        self.documents = {kind: SOURCES[kind].list_documents(project) for kind in _ENTRY_KINDS}
        self.entry_paths = {document.path for documents in self.documents.values() for document in documents}
        self.terms = {term.id: term for term in project.list_terms()}
        self._lines: dict[str, list[str]] = {}

    def get_object_id(self, path: str) -> str:
        entry = self.project.tree.get_entry(path)
        return entry.object_id if entry else ""

    def read_lines(self, path: str) -> list[str]:
        """Return the lines of `path`. Content that cannot be shown is one line that identifies it."""
        if path not in self._lines:
            try:
                text = self.project.read_text(path)
            except UnavailableError:
                text = "\0"
            if "\0" in text:
                text = f"Binary or unavailable content, object {self.get_object_id(path)[:12]}"
            self._lines[path] = text.removesuffix("\n").split("\n")
        return self._lines[path]

    def make_version(self, document: SearchDocument) -> EntryVersion:
        lines = self.read_lines(document.path)[document.line - 1 : document.end]
        text = content = "\n".join(lines).strip("\n")
        if document.kind == "term":
            content = self.terms[document.id].definition
        elif document.kind in ("intent", "snap"):
            content = ""  # an object is never renamed
        elif document.kind != "board":
            content = re.sub(r"(?m)^#+ .*", "", text)
        return EntryVersion(*document[:6], text, content)

    @cached_property
    def itemized_section_ids(self) -> set[str]:
        """The ids of the board sections that have items. Only a section without items is an entry."""
        return {item.section for item in self.project.list_items()}

    def contains_board_section(self, version: EntryVersion) -> bool:
        """Return whether the section `version` has items at this commit, and still has all its lines."""
        return version.id in self.itemized_section_ids and {*filter(None, version.text.split("\n"))} <= {
            *self.read_lines(version.path)
        }

    def make_file_version(self, kind: str, title: str, path: str) -> EntryVersion:
        return EntryVersion(kind, path, title, "", path, 1, "\n".join(self.read_lines(path)), "")

    @cached_property
    def skill_files(self) -> dict[str, tuple[str, str]]:
        """The skill's name and the path within its directory, for each skill file that is not an entry."""
        names = {
            posixpath.dirname(path): skill.name
            for skill in self.project.list_skills()
            for path in (skill.path, *skill.copies)
        }
        files = {}
        for path in {*self.project.list_paths("skill", "skill_file", "skill_fixture")} - self.entry_paths:
            directory = posixpath.dirname(path)
            while directory and directory not in names:
                directory = posixpath.dirname(directory)
            if directory in names:
                files[path] = (names[directory], posixpath.relpath(path, directory or "."))
        return files

    def make_remainder_version(self, path: str) -> EntryVersion | None:
        """Return the text of `path` outside its entries, or None if there is no such file."""
        if not self.get_object_id(path):
            return None
        lines = dict(enumerate(self.read_lines(path), 1))
        for document in (d for documents in self.documents.values() for d in documents if d.path == path):
            for line in range(document.line, (document.end or len(self.read_lines(path))) + 1):
                lines.pop(line, None)
        return self.make_file_version("document", path, path)._replace(text="\n".join(lines.values()).strip())


class MemoryComparison:
    """`warnings` names the changed files whose entries could not be read; each is compared whole."""

    def __init__(self, base: CommitProject, head: CommitProject) -> None:
        self._head, self._base = _Side(head), _Side(base)  # `base` may reuse what `head` has parsed
        self._sides = (self._base, self._head)
        diagnostics = [
            (name, diagnostic)
            for name, project in (("base", base), ("head", head))
            for diagnostic in project.list_diagnostics()
            if diagnostic.code in _UNREADABLE_CODES and self._is_modified(diagnostic.path)
        ]
        self._unreadable_paths = {diagnostic.path for _, diagnostic in diagnostics}
        self.warnings = [f"At the {name}: {diagnostic.message}" for name, diagnostic in diagnostics]

    def _is_modified(self, path: str) -> bool:
        return self._base.get_object_id(path) != self._head.get_object_id(path)

    def list_changes(self) -> list[MemoryChange]:
        """Return the changes by kind, then in file order."""
        changes = [change for kind in _ENTRY_KINDS for change in self._iter_entry_changes(kind)]
        changes += self._list_skill_file_changes(changes)
        changes += list(self._iter_document_changes(changes))
        return sorted(changes, key=lambda change: (_KIND_ORDER.index(change.kind), change.path, change.line))

    def _iter_entry_changes(self, kind: str) -> Iterator[MemoryChange]:
        old_documents, new_documents = ({*side.documents[kind]} for side in self._sides)
        paths = {document.path for document in old_documents | new_documents}
        # An unmodified file can gain or lose its entries, as when a rules file imports it.
        affected_paths = {*filter(self._is_modified, paths), *(d.path for d in old_documents ^ new_documents)}
        affected_paths -= self._unreadable_paths
        old_entries, new_entries = (
            [
                side.make_version(document)
                for document in side.documents[kind]
                if document.path in affected_paths
            ]
            for side in self._sides
        )
        if kind == "board":  # a section that gains its first item or loses its last is not added or removed
            old_entries = [entry for entry in old_entries if not self._head.contains_board_section(entry)]
            new_entries = [entry for entry in new_entries if not self._base.contains_board_section(entry)]
        for old, new in pair_entries(old_entries, new_entries):
            if not (old and new and self._is_unchanged(old, new)):
                yield _make_change(old, new)

    def _is_unchanged(self, old: EntryVersion, new: EntryVersion) -> bool:
        """Formatting and a term's trigger count are no change."""
        if (old.path, old.status) != (new.path, new.status):
            return False
        if is_equivalent(new.path, old.text, new.text):
            return True
        if new.kind != "term":
            return False
        old_count, new_count = self._base.terms[old.id].frequency, self._head.terms[new.id].frequency
        return old_count != new_count and any(
            is_equivalent(new.path, f"{old.text[: m.start()]}{new_count}{old.text[m.end() :]}", new.text)
            and self._base.terms[old.id].definition == self._head.terms[new.id].definition
            for m in re.finditer(rf"(?<!\d){old_count}(?!\d)", old.text)
        )

    def _list_skill_file_changes(self, entry_changes: list[MemoryChange]) -> list[MemoryChange]:
        """Return the changes to the other files of the skills in both commits, once for identical copies."""
        shared_names = set.intersection(*({d.title for d in side.documents["skill"]} for side in self._sides))
        seen_edits = {(change.before, change.after) for change in entry_changes}
        changes = []
        for path, (name, file_name) in sorted((self._base.skill_files | self._head.skill_files).items()):
            if name not in shared_names or not self._is_modified(path) or path in self._unreadable_paths:
                continue
            if any(path in side.entry_paths for side in self._sides):
                continue
            change = self._compare_file("skill", f"{name}: {file_name}", path)
            if change and (change.before, change.after) not in seen_edits:
                seen_edits.add((change.before, change.after))
                changes.append(change)
        return changes

    def _iter_document_changes(self, changes: list[MemoryChange]) -> Iterator[MemoryChange]:
        """Yield the unreadable files, and the instructions outside entries, such as a glossary's preamble."""
        yield from filter(
            None, (self._compare_file("document", path, path) for path in self._unreadable_paths)
        )
        reported_paths = {path for change in changes for path in (change.path, change.previous_path)}
        paths = {path for side in self._sides for path in side.project.list_paths(*_INSTRUCTION_FILE_KINDS)}
        for path in filter(self._is_modified, paths - self._unreadable_paths):
            old, new = (side.make_remainder_version(path) for side in self._sides)
            texts = [version.text if version else "" for version in (old, new)]
            if path in reported_paths:  # headings and table headers come and go with the entries
                texts = [_STRUCTURE_LINE.sub("", text) if old and new else "" for text in texts]
            if not is_equivalent(path, *texts):
                yield _make_change(old, new)

    def _compare_file(self, kind: str, title: str, path: str) -> MemoryChange | None:
        old, new = (
            side.make_file_version(kind, title, path) if side.get_object_id(path) else None
            for side in self._sides
        )
        return None if old and new and is_equivalent(path, old.text, new.text) else _make_change(old, new)


def _make_change(old: EntryVersion | None, new: EntryVersion | None) -> MemoryChange:
    entry = new or old
    assert entry
    previous = old or entry
    return MemoryChange(
        "changed" if old and new else "added" if new else "removed",
        entry.kind,
        redact_text(entry.title),
        entry.path,
        entry.line,
        entry.id,
        redact_text(old.text if old else ""),
        redact_text(new.text if new else ""),
        redact_text(previous.title if previous.title != entry.title and entry.kind != "board" else ""),
        previous.path if previous.path != entry.path else "",
        previous.status if previous.status != entry.status else "",
        entry.status,
    )
