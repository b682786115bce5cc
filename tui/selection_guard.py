"""Prevent a verdict from applying to a proposal that was selected just before the key press."""

import time
from collections.abc import Sequence
from typing import Any

from docurator.store.review.operations import format_change_label, get_kind
from docurator.store.review.validation import ValidatedProposal

REACTION_SECONDS = 0.6
_RECENT_VERDICT_SECONDS = 1.0


class SelectionGuard:
    """Tracks unexpected changes of the selected proposal.

    The cursor stays on its proposal and new proposals are appended, which leaves two races: the selected
    proposal is decided or modified by another process, or a new one arrives just after the last one was
    decided.
    """

    def __init__(self) -> None:
        self._seen_ids: set[str] = set()
        self._change_times: dict[str, float] = {}
        self._last_verdict_time = 0.0

    def record_reload(
        self, pending_items: Sequence[ValidatedProposal], previous_item: Any, current_item: Any
    ) -> str:
        """Record a reload that changed the selection from `previous_item` to `current_item`.

        Return a notice about the new proposals in `pending_items`, or "" if there are none.
        """
        now = time.monotonic()
        new_proposals = [item.proposal for item in pending_items if item.proposal.id not in self._seen_ids]
        self._seen_ids.update(proposal.id for proposal in new_proposals)
        self._change_times = {
            proposal_id: change_time
            for proposal_id, change_time in self._change_times.items()
            if now - change_time < REACTION_SECONDS
        }
        if now - self._last_verdict_time < _RECENT_VERDICT_SECONDS:
            self._change_times |= {proposal.id: now for proposal in new_proposals}
        both_are_proposals = isinstance(previous_item, ValidatedProposal) and isinstance(
            current_item, ValidatedProposal
        )
        if both_are_proposals and (previous_item.proposal.id, previous_item.proposal.change) != (
            current_item.proposal.id,
            current_item.proposal.change,
        ):
            self._change_times[current_item.proposal.id] = now
        if len(new_proposals) != 1:
            return f"{len(new_proposals)} new items to review" if new_proposals else ""
        change = new_proposals[0].change
        if get_kind(change).is_external:
            return f"{change.title} changed outside review"
        return f"New from {new_proposals[0].origin}: {format_change_label(change)}"

    def mark_seen(self, proposal_id: str) -> None:
        """Suppress the new-proposal notice for `proposal_id`, which an undo is about to restore."""
        self._seen_ids.add(proposal_id)

    def is_stable(self, proposal_id: str) -> bool:
        """Return whether the user has had `REACTION_SECONDS` to see the proposal.

        Call this when a verdict is given: it also records the time of the verdict.
        """
        self._last_verdict_time = time.monotonic()
        return (
            proposal_id not in self._change_times
            or self._last_verdict_time - self._change_times[proposal_id] >= REACTION_SECONDS
        )
