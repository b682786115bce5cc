"""Find the entries and pending proposals that cannot stand together with a proposal.

Only firm signals count: one name with two texts, a near-duplicate, or opposite directives on one code span.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice

from docurator.store.core.changes import Change
from docurator.store.core.proposal import Proposal, compute_fingerprint
from docurator.store.core.related_entry import PROPOSAL_KIND, RelatedEntry
from docurator.store.core.similarity import Passage, PassageIndex, extract_keywords, is_title_overlap
from docurator.store.core.text import normalize_name
from docurator.store.project import Project
from docurator.store.review.entry_rivals import iter_opposed_entries, iter_redefinitions, iter_unmerged_rivals
from docurator.store.review.operations import get_kind
from docurator.store.review.rivalry import (
    Rivalry,
    describe_opposition,
    have_common_scope,
    list_directives,
    list_proposed_passages,
    make_proposal_entry,
    quote_text,
)
lazy from docurator.store.core import directives

_MAX_RIVALS = 5  # for each signal


def _list_subjects(change: Change) -> set[tuple[str, str]]:
    """Return the keys of the entries that `change` defines or ends."""
    if not get_kind(change).has_unique_title:
        return set()
    names = [change.title, change.fields.get("rename_to", "")]
    if change.kind == "decision":
        names += [change.fields.get("supersedes", ""), change.fields.get("deprecate", "")]
    return {(change.kind, normalize_name(name)) for name in names if name}


def _describe_proposal(other: Proposal, proposal: Proposal) -> str:
    branch_suffix = f" on {other.branch}" if other.branch not in ("", proposal.branch) else ""
    return f"the pending proposal {other.id}{branch_suffix}"


class RivalFinder:
    """Indexes of the `pending` proposals of all worktrees, built on first use."""

    def __init__(self, pending: Iterable[Proposal]) -> None:
        self._pending = {
            proposal.id: proposal for proposal in pending if not get_kind(proposal.change).is_repair
        }

    @cached_property
    def _proposals_by_subject(self) -> dict[tuple[str, str], list[Proposal]]:
        index = defaultdict(list)
        for proposal in self._pending.values():
            for subject in _list_subjects(proposal.change):
                index[subject].append(proposal)
        return index

    @cached_property
    def _passage_indexes(self) -> dict[str, PassageIndex]:
        passages: dict[str, list[Passage]] = defaultdict(list)
        for proposal in self._pending.values():
            if get_kind(proposal.change).is_proposed:  # one external edit is often saved to several copies
                texts = list_proposed_passages(proposal.change)
                passages[proposal.change.kind] += [Passage(text, "", proposal.id) for text in texts]
        return defaultdict(PassageIndex, {kind: PassageIndex(items) for kind, items in passages.items()})

    @cached_property
    def _new_decisions(self) -> list[tuple[frozenset[str], Proposal]]:
        return [
            (extract_keywords(proposal.change.title), proposal)
            for proposal in self._pending.values()
            if proposal.change.kind == "decision" and proposal.change.action != "deprecate"
        ]

    @cached_property
    def _directives_by_key(self) -> dict[tuple[str, bool], list[tuple[directives.Directive, Proposal]]]:
        index = defaultdict(list)
        for proposal in self._pending.values():
            # An external edit is in its file already, and is found there.
            for directive in (
                list_directives(proposal.change) if get_kind(proposal.change).is_proposed else ()
            ):
                for key in directives.list_lookup_keys(directive):
                    index[key, directive.is_forbidden].append((directive, proposal))
        return index

    def find_rivalries(self, project: Project, proposal: Proposal, target_path: str) -> list[Rivalry]:
        """Return one rivalry for each rival of `proposal`. Only the first of each signal has a warning.

        `project` is the worktree of the proposal, and `target_path` the file that it changes.
        """
        if get_kind(proposal.change).is_repair:
            return []
        rivalries: dict[tuple[str, str], Rivalry] = {}
        for signal in (
            iter_redefinitions(project, proposal.change),
            iter_opposed_entries(project, proposal.change, target_path),
            iter_unmerged_rivals(project, proposal.change),
            self._iter_same_subject(proposal),
            self._iter_opposed_proposals(proposal),
            self._iter_near_duplicates(proposal),
            self._iter_overlapping_decisions(proposal),
        ):
            new_rivalries = (rivalry for rivalry in signal if rivalry.rival[:2] not in rivalries)
            for index, rivalry in enumerate(islice(new_rivalries, _MAX_RIVALS)):
                rivalries[rivalry.rival[:2]] = rivalry._replace(warning="") if index else rivalry
        return [*rivalries.values()]

    def _is_distinct(self, proposal: Proposal, other: Proposal) -> bool:
        """Return False for `proposal` itself, and for the same change in another worktree, which merges."""
        return other.id != proposal.id and compute_fingerprint(other.change) != compute_fingerprint(
            proposal.change
        )

    def _iter_same_subject(self, proposal: Proposal) -> Iterator[Rivalry]:
        subjects = sorted(_list_subjects(proposal.change))
        for other in chain.from_iterable(self._proposals_by_subject.get(subject, ()) for subject in subjects):
            if self._is_distinct(proposal, other):
                branch_suffix = f" on {other.branch}" if other.branch not in ("", proposal.branch) else ""
                warning = f"Another proposal for this {proposal.change.kind} is waiting{branch_suffix}."
                yield Rivalry(warning, make_proposal_entry(other))

    def _iter_near_duplicates(self, proposal: Proposal) -> Iterator[Rivalry]:
        index, min_count = (
            self._passage_indexes[proposal.change.kind],
            get_kind(proposal.change).min_keyword_count,
        )
        for text in list_proposed_passages(proposal.change):
            for passage in index.find_near_duplicates(text, min_count):
                if self._is_distinct(proposal, other := self._pending[passage.key]):
                    source = _describe_proposal(other, proposal)
                    warning = f"It is nearly the same as text in {source}: {quote_text(passage.text)}"
                    yield Rivalry(warning, make_proposal_entry(other, passage.text))

    def _iter_overlapping_decisions(self, proposal: Proposal) -> Iterator[Rivalry]:
        if proposal.change.kind != "decision" or proposal.change.action == "deprecate":
            return
        keywords = extract_keywords(proposal.change.title)
        for other_keywords, other in self._new_decisions:
            if (
                is_title_overlap(keywords, other_keywords)
                and all(map(str.isalpha, keywords ^ other_keywords))  # "Step 1" and "Step 2" are distinct
                and self._is_distinct(proposal, other)
            ):
                warning = (
                    f"It overlaps {_describe_proposal(other, proposal)}: {quote_text(other.change.title)}"
                )
                yield Rivalry(warning, make_proposal_entry(other))

    def _iter_opposed_proposals(self, proposal: Proposal) -> Iterator[Rivalry]:
        for directive in list_directives(proposal.change):
            for key in directives.list_lookup_keys(directive):
                for opposite, other in self._directives_by_key.get((key, not directive.is_forbidden), ()):
                    paths = (item.change.fields.get("path", "") for item in (proposal, other))
                    span = directives.find_disputed_span(directive, opposite)
                    if span and self._is_distinct(proposal, other) and have_common_scope(*paths):
                        warning = describe_opposition(span, directive, _describe_proposal(other, proposal))
                        yield Rivalry(warning, make_proposal_entry(other, opposite.sentence))


def group_competing_ids(rivals_by_id: dict[str, Iterable[RelatedEntry]]) -> list[list[str]]:
    """Partition the proposal ids into groups that compete directly or indirectly, keeping their order."""
    leaders = {proposal_id: proposal_id for proposal_id in rivals_by_id}

    def find_leader(proposal_id: str) -> str:
        while leaders[proposal_id] != proposal_id:
            leaders[proposal_id] = leaders[leaders[proposal_id]]
            proposal_id = leaders[proposal_id]
        return proposal_id

    for proposal_id, rivals in rivals_by_id.items():
        for rival in rivals:
            if rival.kind == PROPOSAL_KIND and rival.id in leaders:
                leaders[find_leader(rival.id)] = find_leader(proposal_id)
    groups = defaultdict(list)
    for proposal_id in rivals_by_id:
        groups[find_leader(proposal_id)].append(proposal_id)
    return [*groups.values()]
