"""Format search results for the `search` command and the MCP tool."""

from docurator.cli.output import StyledText
from docurator.cli.text_wrapping import wrap_text
from docurator.store.core.text import escape_control_characters, truncate_text
from docurator.store.project import Project
from docurator.store.retrieval.search import SearchHit
from docurator.store.review.unreviewed_markers import list_unreviewed_warnings as not_reviewed


def format_hits(hits: list[SearchHit]) -> list[StyledText]:
    spans = []
    for hit in hits:
        status = f" [{hit.status}]" if hit.status not in ("", "active") else ""
        if hit.branch:
            status += escape_control_characters(f" [on branch {hit.branch}, not merged]", keep="")
        location = escape_control_characters(f"{hit.id}  {hit.path}:{hit.line}", keep="")
        spans += [
            StyledText(f"{hit.kind:<9}", "cyan"),
            StyledText(wrap_text(truncate_text(hit.title, 100), 9).strip(), "bold"),
            StyledText(status, "yellow"),
            StyledText(f"\n{'':<9}{location}\n", "dim"),
            StyledText(
                wrap_text(truncate_text(hit.excerpt, 240), 9) if hit.excerpt not in ("", hit.title) else "",
                "",
            ),
        ]
    return spans or [StyledText("Nothing matches.", "")]


def list_unreviewed_warnings(project: Project, hits: list[SearchHit]) -> list[str]:
    return not_reviewed(project, {hit.id: hit.path for hit in hits if not hit.branch})
