"""The first terms of a large glossary, which are displayed while the whole file is parsed."""

from contextlib import suppress

from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.sources.glossary import parse_glossary_bytes
from docurator.store.sources.lookup import assign_unique_ids
from docurator.tui.panes.glossary import GlossaryModel
from docurator.tui.panes.list_model import ListModel
from docurator.tui.panes.unmerged import UnmergedIndex
from docurator.tui.styled_text import Span

_MIN_FILE_BYTES = 400_000
_PREVIEW_BYTES = 20_000


class GlossaryPreviewModel(GlossaryModel):
    is_provisional = True

    def render_status(self) -> Span:
        return "reading…", "muted"

    def format_item_count(self) -> str:
        return f"{len(self.entries):,}+"


def load_preview(project: Project) -> ListModel | None:
    """Return a model of the start of the first glossary, or None if that file is small or unreadable."""
    with suppress(DocuratorError):
        for path in project.list_paths("glossary")[:1]:
            data = project.read_bytes(path) or b""
            if len(data) < _MIN_FILE_BYTES or project.get_package(path):
                break
            prefix = data[: data.rfind(b"\n", 0, _PREVIEW_BYTES) + 1]
            # The last term may be truncated.
            if terms := parse_glossary_bytes(project, path, prefix).terms[:-1]:
                return GlossaryPreviewModel(
                    assign_unique_ids(terms), [], {}, {}, UnmergedIndex(project, "term")
                )
    return None
