"""Find the entries and pending proposals that are related to a proposal."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Self

from docurator.store.core.changes import Change
from docurator.store.core.errors import DocuratorError
from docurator.store.core.passages import locate_passages
from docurator.store.core.proposal import Proposal
from docurator.store.core.related_entry import RelatedEntry
from docurator.store.core.text import collapse_whitespace, truncate_text
from docurator.store.project import Project
from docurator.store.retrieval.related import (
    MAX_QUERIES,
    MAX_RELATED,
    NAMED_KINDS,
    RelatedFinder,
    ScoredEntry,
    list_query_texts,
    select_closest,
)
from docurator.store.retrieval.subject_match import Candidate, Query, Sentence, extract_features
from docurator.store.review import queue
from docurator.store.review.operations import get_kind
from docurator.store.review.rivalry import make_proposal_entry
from docurator.store.review.validation import ValidatedProposal
from docurator.store.review.worktrees import open_worktree
from docurator.store.storage.search_index import IndexedEntry
lazy from docurator.store.review.external_edit_operation import decode_first_file

_MAX_PENDING_CANDIDATES = 10
_MAX_EXCERPT_LENGTH = 240
_SAME_KIND_FACTOR = 1.2


def _diff_passages(change: Change) -> tuple[list[str], set[str]]:
    """Return the passages that the whole-file `change` adds, and those that it adds or removes."""
    is_external = get_kind(change).is_external
    texts = decode_first_file(change) if is_external else (change.base, change.fields.get("content", ""))
    old, new = (
        dict.fromkeys(passage.text for passage in locate_passages(text) if passage.kind in ("prose", "row"))
        for text in texts
    )
    return [text for text in new if text not in old], old.keys() ^ new.keys()


def _list_subjects(change: Change) -> list[tuple[str, str]]:
    """Return the (name, text) pairs to search for. The name is "" unless it states the subject."""
    fields = change.fields
    if get_kind(change).is_whole_file:
        return [("", text) for text in _diff_passages(change)[0][:MAX_QUERIES]]
    match change.kind:
        case _ if change.action == "deprecate":
            return []
        case "term":
            name = fields.get("rename_to") or change.title
            joined_name = "".join(name.split())  # "Alert template" may exist as "AlertTemplate"
            return [(name, fields.get("definition", "")), (joined_name, "")][: 1 + (joined_name != name)]
        case "decision":
            return [(change.title, ""), (change.title, fields.get("why", ""))]
        case "skill":
            return [(change.title, fields.get("description", ""))]
        case "rule":
            return [("", text) for text in list_query_texts(fields.get("text", ""))]
    return []


class ProposalContext:
    """A context manager that finds related entries for many proposals, each in its own worktree."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._finders: dict[str, RelatedFinder] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for finder in self._finders.values():
            finder.release_index()

    def _get_finder(self, worktree: str) -> RelatedFinder:
        if worktree not in self._finders:
            project = open_worktree(self._project, worktree) or self._project
            self._finders[worktree] = RelatedFinder(project, include_unmerged=True)
        return self._finders[worktree]

    @cached_property
    def _pending(self) -> list[tuple[Proposal, Candidate]]:
        """The pending proposals. External edits are omitted, because their text is in the files."""
        candidates = []
        for proposal in queue.list_pending_proposals(self._project):
            if get_kind(change := proposal.change).is_proposed and (subjects := _list_subjects(change)):
                text = "\n\n".join(text for _, text in subjects)
                candidates.append((proposal, Candidate(subjects[0][0], text, change.kind in NAMED_KINDS)))
        return candidates

    @cached_property
    def _pending_indexes_by_feature(self) -> dict[str, list[int]]:
        postings = defaultdict(list)
        for index, (_, candidate) in enumerate(self._pending):
            texts = [candidate.title, *(sentence.text for sentence in candidate.sentences)]
            for key in {key for text in texts for key in extract_features(text)}:
                postings[key].append(index)
        return postings

    def _score_pending(self, proposal: Proposal, query: Query) -> Iterator[ScoredEntry]:
        shared_counts = Counter(
            index for key in query.weights for index in self._pending_indexes_by_feature.get(key, ())
        )
        for index, _ in shared_counts.most_common(_MAX_PENDING_CANDIDATES):
            other, candidate = self._pending[index]
            if other.id != proposal.id and (match := query.match_candidate(candidate, lambda _: False)):
                yield match.score, make_proposal_entry(other, match.sentence.text)

    def _score_matches(self, proposal: Proposal) -> list[ScoredEntry]:
        change, finder = proposal.change, self._get_finder(proposal.worktree)
        changed_passages = _diff_passages(change)[1] if get_kind(change).is_whole_file else set()
        changed_ids = change.fields.get("entries", "").split("\n")

        def is_own_text(entry: IndexedEntry, sentence: Sentence) -> bool:
            if entry.kind in NAMED_KINDS and entry.id in changed_ids:
                return True
            if change.kind == entry.kind == "term":
                return bool(change.base) and entry.title == change.title
            return entry.path == change.title and sentence.passage_text in changed_passages

        matches: list[ScoredEntry] = []
        for name, text in dict.fromkeys(_list_subjects(change)):
            query = finder.build_query(name, text)
            matches += self._score_pending(proposal, query)
            matches += [
                (score * (_SAME_KIND_FACTOR if entry.kind == change.kind else 1), entry)
                for score, entry in finder.score_entries(query, is_own_text)
            ]
        return matches

    def list_related(self, validated: ValidatedProposal) -> list[RelatedEntry]:
        """Return up to three related entries: the rivals that the warnings name, then the closest."""
        closest = []
        with suppress(DocuratorError):  # validation reports a worktree that cannot be read
            closest = select_closest(self._score_matches(validated.proposal))
        entries: dict[tuple[str, str], RelatedEntry] = {}
        for entry in (*validated.rivals, *closest):
            entries.setdefault((entry.kind, entry.id), entry)
        return [*entries.values()][:MAX_RELATED]


def format_related(entries: list[RelatedEntry]) -> str:
    """Return one line for each of `entries`, for an agent or a terminal."""
    lines = []
    for entry in entries:
        labels = ", ".join(filter(None, (entry.id, entry.status.replace("active", ""), entry.location)))
        excerpt = truncate_text(entry.excerpt, _MAX_EXCERPT_LENGTH) if entry.excerpt != entry.title else ""
        lines.append(
            f"Related {entry.kind}: {collapse_whitespace(entry.title)} ({labels}) {excerpt}".rstrip() + "\n"
        )
    return "".join(lines)


def find_related(project: Project, validated: ValidatedProposal) -> list[RelatedEntry]:
    with ProposalContext(project) as context:
        return context.list_related(validated)
