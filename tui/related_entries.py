"""Load and render the entries that are related to the selected proposal."""

from collections.abc import Sequence

from docurator.store.core.redaction import redact_text
from docurator.store.core.related_entry import PROPOSAL_KIND, RelatedEntry
from docurator.store.project import Project
from docurator.store.review.validation import ValidatedProposal
from docurator.tui import detail_rendering
from docurator.tui.styled_text import Line, Span, build_line, build_text, join_spans
lazy from docurator.store.retrieval.proposal_context import ProposalContext, find_related

_MAX_TITLE_CELLS = 40
_MAX_BATCH_SIZE = 100  # bounds the delay before a bulk confirmation
_WRAP_SLACK_CELLS = 18  # the prefix and margins of two rows, and the space that wrapping leaves unused


def load_related_entries(project: Project, item: ValidatedProposal) -> list[RelatedEntry]:
    """Return the related entries. If the search fails, return the rivals, so that the review goes on."""
    try:
        return find_related(project, item)
    except Exception:
        return list(item.rivals)


def load_closest_entries(
    project: Project, items: Sequence[ValidatedProposal]
) -> dict[str, list[RelatedEntry]]:
    """Return the closest entry, if any, of each of the first `_MAX_BATCH_SIZE` `items`, by proposal id."""
    with ProposalContext(project) as context:
        return {item.proposal.id: context.list_related(item)[:1] for item in items[:_MAX_BATCH_SIZE]}


def render_entry_label(entry: RelatedEntry) -> Span:
    title = build_text((entry.title, "strong"))
    title.truncate(_MAX_TITLE_CELLS, overflow="ellipsis")
    kind = "pending" if entry.kind == PROPOSAL_KIND else entry.kind
    status = "" if entry.status == "active" else entry.status
    return join_spans((status, "warn"), (kind, "muted"), title, separator=" ")


def render_related_entries(entries: Sequence[RelatedEntry], width: int) -> list[Line]:
    """Render each of `entries` with its matching sentence, in about two rows of `width` cells."""
    lines = []
    for entry in entries:
        excerpt = (
            detail_rendering.render_inline(redact_text(entry.excerpt)) if entry.excerpt != entry.title else ""
        )
        branch = (f"@{entry.branch}", "link") if entry.branch and entry.kind != PROPOSAL_KIND else ""
        text = join_spans(render_entry_label(entry), branch, excerpt, separator="  ")
        text.truncate(max(2 * width - _WRAP_SLACK_CELLS, 40), overflow="ellipsis")
        lines.append(build_line(text, prefix=("≈ ", "link")))
    return lines
