"""Apply one verdict to several proposals, for `approve` and `reject`."""

from collections.abc import Callable

from docurator.cli.output import CommandResult, StyledText
from docurator.store.core.errors import DocuratorError
from docurator.store.core.proposal import Proposal
from docurator.store.project import Project
from docurator.store.review import journal, queue


def apply_verdicts(
    project: Project,
    proposal_ids: list[str],
    action: str,
    status: str,
    apply_verdict: Callable[[Proposal], str],
) -> CommandResult:
    """Call `apply_verdict` on each proposal in `proposal_ids`, as one undo step.

    An unknown id aborts before any verdict. A later error aborts the remaining verdicts and lists the
    completed ones.
    """
    proposals = {
        proposal.id: proposal
        for proposal in (queue.find_proposal(project, proposal_id) for proposal_id in proposal_ids)
    }
    results: list[dict[str, str]] = []
    batch_id = journal.create_batch_id()
    for proposal in proposals.values():
        try:
            with journal.record_in_batch(batch_id):
                results.append({"id": proposal.id, "status": status, "label": apply_verdict(proposal)})
        except DocuratorError as error:
            if results:
                completed_ids = ", ".join(item["id"] for item in results)
                error.message = f"{proposal.id}: {error.message} Already {status}: {completed_ids}."
                error.details[status] = results
            raise
    lines = [f"{status.capitalize()} {item['id']}  {item['label']}\n" for item in results]
    hint = f"`docurator undo` takes {'them' if results[1:] else 'it'} back."
    return CommandResult(action, results, [*lines, StyledText(hint, "dim")])
