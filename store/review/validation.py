"""The validation pipeline: the warnings and conflict that a reviewer sees, for every kind of proposal.

To add a validator, write a function of a `ValidationContext` and add it to `_VALIDATORS`.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from docurator.store.claims.deadline import limit_analysis
from docurator.store.claims.drafts import Draft, resolve_drafts
from docurator.store.core.errors import DocuratorError
from docurator.store.core.proposal import Proposal
from docurator.store.core.related_entry import RelatedEntry
from docurator.store.core.temporal_words import find_temporal_words
from docurator.store.core.text import normalize_name
from docurator.store.project import Project
from docurator.store.review import queue, sanitization
from docurator.store.review.claim_warnings import build_draft, format_claim_warnings
from docurator.store.review.decision_records import list_number_conflicts
from docurator.store.review.evidence_warnings import list_evidence_warnings
from docurator.store.review.operations import get_kind, get_operation
from docurator.store.review.rivalry import Rivalry, quote_text
from docurator.store.review.rivals import RivalFinder
from docurator.store.review.worktrees import open_worktree
from docurator.store.sources.generated import detect_generated_file
lazy from docurator.store.claims.model import ClaimResult
lazy from docurator.store.review.repair_operation import parse_body

_SINGLE_ANALYSIS_SECONDS = 5.0


class ValidatedProposal(NamedTuple):
    """`conflict` is the entry's text at proposal time and its current text, if they differ."""

    proposal: Proposal
    warnings: list[str]
    conflict: tuple[str, str] | None = None
    rivals: tuple[RelatedEntry, ...] = ()  # the entries and proposals that it cannot stand together with


def _get_subject(proposal: Proposal) -> tuple[str, str]:
    return proposal.change.kind, normalize_name(proposal.change.title)


class QueueIndex:
    """Lookups over the pending and decided proposals, built on first use and shared by one validation run."""

    def __init__(self, project: Project, only: Proposal | None = None, may_analyze: bool = True) -> None:
        """The run validates the proposal `only`, or else all. See `resolve_drafts` for `may_analyze`."""
        self._project, self._only, self._may_analyze = project, only, may_analyze
        self._stale_claims: dict[str, dict[Draft, list[ClaimResult]]] = {}
        self.pending = queue.list_pending_proposals(project)
        self.rival_finder = RivalFinder(self.pending)

    @cached_property
    def last_verdicts(self) -> dict[tuple[str, str], Proposal]:
        decided = queue.list_decided_proposals(self._project)
        return {_get_subject(proposal): proposal for proposal in reversed(decided)}

    def list_stale_claims(self, context: ValidationContext) -> list[ClaimResult]:
        """Return the stale claims of one proposal. Those of a whole worktree are resolved together."""
        project, worktree = context.project, context.proposal.worktree
        if worktree not in self._stale_claims:
            drafts = []
            for proposal in [self._only] if self._only else self.pending:
                change = proposal.change
                if proposal.worktree == worktree and get_kind(change).markdown_fields:
                    with suppress(DocuratorError):  # its own validation reports the error
                        drafts.append(
                            build_draft(change, get_operation(change.kind).find_target(project, change))
                        )
            self._stale_claims[worktree] = resolve_drafts(project, drafts, may_analyze=self._may_analyze)
        return self._stale_claims[worktree].get(build_draft(context.change, context.target_path), [])


class ValidationContext:
    """The input of a validator. `project` is the worktree that proposed the change."""

    def __init__(self, project: Project, proposal: Proposal, queue_index: QueueIndex) -> None:
        self.project = open_worktree(project, proposal.worktree) or project
        self.proposal, self.change, self.queue_index = proposal, proposal.change, queue_index
        self.kind, self.operation = get_kind(self.change), get_operation(self.change.kind)
        self.rivalries: list[Rivalry] = []

    @cached_property
    def target_path(self) -> str:
        return self.operation.find_target(self.project, self.change)


def _check_operation(context: ValidationContext) -> list[str]:
    return context.operation.list_warnings(context.project, context.change)


def _check_decision_numbers(context: ValidationContext) -> list[str]:
    return list_number_conflicts(context.project, context.change)


def _check_generated_file(context: ValidationContext) -> Iterator[str]:
    if generated := detect_generated_file(context.project, context.target_path):
        # an edit outside review may be the generator's own output
        yield f"{generated.path} is generated." if context.kind.is_external else generated.warning


def _check_durability(context: ValidationContext) -> Iterator[str]:
    text = "\n".join(context.change.fields.get(name, "") for name in context.kind.durable_fields)
    words = find_temporal_words(re.sub(r"(?s)```.*?```|`[^`]*`|<!--.*?-->", "", text))
    if words and context.change.action != "deprecate":
        quoted_words = ", ".join(f'"{word}"' for word in words)
        yield f"It may describe transient state: {quoted_words}."


def _check_requeue_reason(context: ValidationContext) -> Iterator[str]:
    if context.proposal.status == "pending" and context.proposal.reason:
        yield context.proposal.reason


def _check_content(context: ValidationContext) -> list[str]:
    """Report credentials, and everything else that the preview's sanitization will change."""
    change = context.change
    if context.kind.sanitized_fields:
        return sanitization.sanitize_change(context.project, change, lambda: context.target_path)[1]
    return sanitization.list_credential_warnings("\n".join(change.fields.values()), change.base)


def _check_claims(context: ValidationContext) -> list[str]:
    if not context.kind.markdown_fields:
        return []
    return format_claim_warnings(context.change, context.queue_index.list_stale_claims(context))


def _check_evidence(context: ValidationContext) -> Iterator[str]:
    return list_evidence_warnings(context.project, context.change)


def _check_near_duplicates(context: ValidationContext) -> Iterator[str]:
    """Report the first near-duplicate in the files. A change cannot duplicate the entry that it replaces."""
    texts = [text for text in context.operation.get_comparable_text(context.change) if text]
    if not texts:
        return
    index = context.operation.index_existing_text(context.project, context.change)
    matches = (
        passage
        for text in texts
        for passage in index.find_near_duplicates(text, context.kind.min_keyword_count)
        if passage.key != context.change.title
    )
    if passage := next(matches, None):
        yield f"It is nearly the same as text in {passage.source}: {quote_text(passage.text)}"


def _check_rivals(context: ValidationContext) -> list[str]:
    finder = context.queue_index.rival_finder
    context.rivalries = finder.find_rivalries(context.project, context.proposal, context.target_path)
    return [rivalry.warning for rivalry in context.rivalries if rivalry.warning]


def _check_reworded_rejection(context: ValidationContext) -> Iterator[str]:
    previous = context.queue_index.last_verdicts.get(_get_subject(context.proposal))
    if (
        previous
        and context.kind.has_unique_title
        and (previous.status, previous.change.action) == ("rejected", context.change.action)
        and previous.decided_at < context.proposal.created_at
    ):
        reason_suffix = f": {previous.reason}" if previous.reason else "."
        yield f"You rejected another wording of this {context.change.kind}{reason_suffix}"


_VALIDATORS: tuple[Callable[[ValidationContext], Iterable[str]], ...] = (
    _check_operation,
    _check_rivals,
    _check_decision_numbers,
    _check_generated_file,
    _check_durability,
    _check_requeue_reason,
    _check_content,
    _check_claims,
    _check_evidence,
    _check_near_duplicates,
    _check_reworded_rejection,
)


def describe_conflict(conflict: tuple[str, str]) -> str:
    """Return a sentence predicate that says whether the entry was added, changed or removed."""
    base, current = conflict
    description = (
        "has been added" if not base.strip() else "has changed" if current.strip() else "has been removed"
    )
    return f"{description} since this was proposed"


def _run_validators(project: Project, proposal: Proposal, queue_index: QueueIndex) -> ValidatedProposal:
    """Run every validator. The error of one becomes a warning and does not stop the others."""
    if proposal.change.kind == "damaged":
        return ValidatedProposal(proposal, [proposal.change.fields.get("why", "")])
    warnings: list[str] = []
    conflict, rivals = None, list[RelatedEntry]()
    try:
        context = ValidationContext(project, proposal, queue_index)
        for validator in _VALIDATORS:
            try:
                warnings += validator(context)
            except DocuratorError as error:
                warnings.append(error.message)
        rivals = [rivalry.rival for rivalry in context.rivalries]
        conflict = context.operation.find_conflict(context.project, context.change)
    except DocuratorError as error:
        warnings.append(error.message)
    return ValidatedProposal(proposal, list(dict.fromkeys(warnings)), conflict, tuple(rivals))


def validate_proposal(project: Project, proposal: Proposal) -> ValidatedProposal:
    """The proposer waits for this, so its claim analysis has a deadline. That of the queue has none."""
    with limit_analysis(project, _SINGLE_ANALYSIS_SECONDS):
        return _run_validators(project, proposal, QueueIndex(project, proposal))


def validate_pending_proposals(project: Project, *, may_analyze: bool = True) -> list[ValidatedProposal]:
    """Return the pending proposals with their warnings and conflicts, oldest first.

    Repairs follow the others, those of always-loaded files first. Each worktree lists only its own repairs.
    """
    queue_index = QueueIndex(project, may_analyze=may_analyze)
    proposals = [proposal for proposal in queue_index.pending if not get_kind(proposal.change).is_repair]
    repairs = [
        proposal
        for proposal in queue_index.pending
        if get_kind(proposal.change).is_repair and proposal.worktree == project.location.worktree
    ]
    proposals += sorted(repairs, key=lambda proposal: parse_body(proposal.change).load_rank)
    return [_run_validators(project, proposal, queue_index) for proposal in proposals]
