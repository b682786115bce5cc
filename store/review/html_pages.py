"""Regenerate a glossary's HTML page when a whole-file edit rewrites the glossary."""

from contextlib import suppress

from docurator.store.core.changes import Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.sources import glossary
from docurator.store.sources.glossary.page import sync_managed_page
from docurator.store.sources.snapshot import ProjectSnapshot


def plan_page_updates(snapshot: ProjectSnapshot, plan: Plan) -> Plan:
    """Return the updates to generated pages for the glossaries that `plan` changes."""
    pages = []
    for change in plan:
        path, data = change.path, change.after
        if data is not None and snapshot.classify_path(path) == "glossary":
            with suppress(DocuratorError):  # an unparsable glossary keeps its existing page
                pages.append(
                    sync_managed_page(
                        snapshot, path, data, glossary.parse_glossary_bytes(snapshot, path, data)
                    )
                )
    return [page for page in pages if page]
