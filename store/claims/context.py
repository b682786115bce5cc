"""What all resolvers share: the repository, the age of each claim, and the construction of results."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Mapping
from functools import cached_property

from docurator.store.claims.documents import DocumentScope
from docurator.store.claims.manifest_history import ManifestHistory
from docurator.store.claims.manifests.programs import list_program_names
from docurator.store.claims.model import OWN_PROGRAM, Claim, ClaimResult, Verdict
from docurator.store.claims.repository import Repository
from docurator.store.markdown.source import Source
from docurator.store.workspace.file_kinds import MARKDOWN_EXTENSIONS
from docurator.store.workspace.git_objects import MissingObjectError

_MIN_LONG_PASSAGE_LENGTH = 200
_MIN_LONG_DOCUMENT_LINES = 30
_MAX_MOVE_SOURCES = 30
_MIN_MOVED_LINE_LENGTH = 20
_CONTINUATION = re.compile(r"[\s>]*+(?![-*+] |\d+\. |[|#│├└]|```)\S")  # a line that starts no block
_HEADING = re.compile(r"#{2,6} ")  # a single # may start a comment in a code block
_PHRASE_LENGTH = 20  # characters on each side of a token


class ResolutionContext:
    """With `is_draft`, `documents` are proposed text: their author means the repository as it is now."""

    def __init__(
        self,
        repository: Repository,
        documents: Mapping[str, Source],
        scopes: Mapping[str, DocumentScope],
        is_draft: bool,
    ) -> None:
        self.repository, self.history = repository, repository.history
        self.documents, self.scopes, self.is_draft = documents, scopes, is_draft
        self._origins: dict[tuple[str, str, str], int | None] = {}
        self.required_object_error: MissingObjectError | None = None  # an absent token could not be traced
        self.present_claims: set[Claim] = set()  # the symbols and arguments that the code has
        self.manifests = ManifestHistory(repository)

    @cached_property
    def programs(self) -> set[str]:
        """The names of the project's own command-line programs."""
        return list_program_names(self.repository.files, self.repository.read_text)

    def is_own_program(self, program: str) -> bool:
        return program == OWN_PROGRAM or posixpath.basename(program) in self.programs

    def is_distributed(self, claim: Claim) -> bool:
        """Return whether `claim` is in a skill that the project ships, which describes its users' code."""
        return (
            self.scopes[claim.path].kind == "skill"
            and not claim.path.startswith(".")
            and "/." not in claim.path
        )

    def get_line(self, claim: Claim) -> str:
        return self.documents[claim.path].lines[claim.line - 1]

    def get_passage(self, claim: Claim) -> str:
        """Return the line of `claim`, with up to two lines on each side if its paragraph is wrapped."""
        lines, start, end = self.documents[claim.path].lines, claim.line - 1, claim.line
        if claim.syntax in ("span", "text", "word"):
            while (
                start > max(claim.line - 3, 0)
                and lines[start - 1].strip()
                and _CONTINUATION.match(lines[start])
            ):
                start -= 1
            while end < min(claim.line + 2, len(lines)) and _CONTINUATION.match(lines[end]):
                end += 1
        return " ".join(lines[start:end])

    def is_in_long_passage(self, claim: Claim) -> bool:
        return len(self.get_passage(claim)) >= _MIN_LONG_PASSAGE_LENGTH

    def is_in_long_document(self, claim: Claim) -> bool:
        return len(self.documents[claim.path].lines) >= _MIN_LONG_DOCUMENT_LINES

    def get_heading(self, claim: Claim) -> str:
        """Return the last heading line up to `claim`, or ""."""
        lines = self.documents[claim.path].lines
        indexes = self.repository.memoize(
            ("headings", claim.path), lambda: [i for i, line in enumerate(lines) if _HEADING.match(line)]
        )
        position = bisect_left(indexes, claim.line)
        return lines[indexes[position - 1]] if position else ""

    def find_origin(self, claim: Claim) -> int | None:
        """Return the commit that wrote the token of `claim`, or None if it is not committed.

        For a hedged claim it is the commit that wrote the whole line, which may be an account of the removal.
        """
        needle = self.get_line(claim).strip() if claim.is_hedged else claim.token
        if claim.type == "version" and not claim.is_hedged:
            needle = self.get_line(claim)[max(claim.column - 6, 0) : claim.end_column]
        return self._find_text_origin(claim, needle)

    def find_phrase_origin(self, claim: Claim) -> int | None:
        """Return the commit that wrote the token of `claim` with the words around it in its table cell."""
        line = self.get_line(claim)
        before = line[max(claim.column - _PHRASE_LENGTH, 0) : claim.column].rpartition("|")[2]
        after = line[claim.end_column : claim.end_column + _PHRASE_LENGTH].partition("|")[0]
        phrase = before.lstrip(" \t*-│├└─") + claim.token + after.partition("  ")[0]
        return self._find_text_origin(claim, phrase.rstrip())

    def _find_text_origin(self, claim: Claim, needle: str) -> int | None:
        line = self.get_line(claim).strip()
        key = (claim.path, needle, line)
        if key not in self._origins:
            path = self.repository.resolve_symlink(claim.path)
            self._origins[key] = self._find_first_commit(path, needle, line, self.history.head + 1)
        return self._origins[key]

    def _find_first_commit(self, path: str, needle: str, line: str, end: int) -> int | None:
        """Return the first commit before `end` with `needle` in `path`, following `line` across files."""
        read = self.repository.read_at_commit
        versions = [
            (c.commit, name) for c, name in reversed(self.history.list_versions(path)) if c.commit < end
        ]
        if not versions or needle not in (read(*versions[-1]) or ""):
            return None
        commit, name = versions[
            bisect_left(versions, True, key=lambda version: needle in (read(*version) or ""))
        ]
        sources = [other for other in self._list_changed_documents(commit) if other != name]
        for source in sources[:_MAX_MOVE_SOURCES] if len(line) >= _MIN_MOVED_LINE_LENGTH else ():
            old_text = read(self.history.get_parent(commit), source) or ""
            is_predecessor = (  # as when CLAUDE.md becomes AGENTS.md, and the line is reworded
                commit == versions[0][0]
                and posixpath.dirname(source) == posixpath.dirname(name)
                and needle in old_text
                and needle not in (read(commit, source) or "")
            )
            if line in old_text or is_predecessor:
                earlier = self._find_first_commit(source, needle, line, commit)
                return commit if earlier is None else earlier
        return commit

    def _list_changed_documents(self, commit: int) -> list[str]:
        """Return the first documents that `commit` changed: the sources of a move and its destination."""
        paths, suffixes = self.history.paths_by_commit[commit], (*MARKDOWN_EXTENSIONS, "rules")
        return self.repository.memoize(
            ("changed documents", commit),
            lambda: [path for path in paths if path.lower().endswith(suffixes)][: _MAX_MOVE_SOURCES + 1],
        )

    def is_written_before(self, claim: Claim, commit: int | None) -> bool:
        """Return whether `claim` is older than `commit`; None stands for an uncommitted change."""
        origin = self.find_origin(claim)
        if origin is None:
            return (
                self.is_draft or commit is None or bool(self.repository.missing_object_error)
            ) and not claim.is_hedged
        return commit is None or origin < commit

    def is_reworded(self, result: ClaimResult) -> bool:
        """Return whether the words around the token are no older than the change, so may allow for it."""
        if result.commit is None or result.claim.syntax == "script":
            return False
        origin = self.find_phrase_origin(result.claim)
        return origin is not None and origin >= self.history.positions[result.commit.id]

    def describe_commit(self, commit: int | None) -> str:
        return self.history.describe_commit(commit)

    def build_result(
        self,
        claim: Claim,
        code: str,
        message: str,
        summary: str,
        commit: int | None,
        target: str,
        *,
        replacement: str | None = None,
        renamed_to: str = "",
        verdict: Verdict = "broken",
    ) -> ClaimResult:
        """Return a result whose evidence is the change of `target` in `commit`."""
        return ClaimResult(
            claim,
            verdict,
            code,
            message,
            summary,
            replacement,
            None if commit is None else self.history.get_commit(commit),
            target,
            renamed_to or replacement or "",
            self.history.get_parent_id(commit),
        )

    def build_absence_result(self, claim: Claim, name: str, summary: str) -> ClaimResult:
        """Return the result for a token that is absent, with no history to say why."""
        is_complete = self.history.head >= 0 and not self.history.is_shallow
        ending = "has never existed in this repository" if is_complete else "does not exist"
        return ClaimResult(claim, "doubtful", "never", f"{name} {ending}.", summary, target=claim.name)
