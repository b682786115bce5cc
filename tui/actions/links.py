"""Follow a link from one entry to another, in any pane."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import unquote

from docurator.store.core.entries import BoardItem, Decision, Intent, Snap, Term
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import normalize_name
from docurator.store.markdown.inline import extract_links
from docurator.store.project import Project
from docurator.store.retrieval import mentions
from docurator.store.review.validation import ValidatedProposal
from docurator.tui.screens.main import MainScreen
from docurator.tui.screens.prompts import PickerDialog

PaneEntry = tuple[str, Any]  # (pane name, entry)


def _list_references(item: Any) -> list[str]:
    """Return the ids, numbers and names that the fields of `item` refer to."""
    if isinstance(item, ValidatedProposal):
        fields = item.proposal.change.fields
        return [fields.get(name, "") for name in ("supersedes", "deprecate", "replaced_by", "name")]
    if isinstance(item, Decision):
        return [item.superseded_by, *item.supersedes]
    if isinstance(item, Intent):
        return list(item.decision_ids)
    return (
        [item.replaced_by] if isinstance(item, Term) else [item.intent_id] if isinstance(item, Snap) else []
    )


def _get_entry_text(project: Project, item: Any) -> str:
    if isinstance(item, ValidatedProposal):
        return "\n".join(item.proposal.change.fields.values())
    return f"{item.what}\n{item.why}" if isinstance(item, Intent | Snap) else project.read_entry_text(item)


def _iter_link_targets(project: Project, item: Any, pane_entries: Sequence[PaneEntry]) -> Iterator[PaneEntry]:
    text = _get_entry_text(project, item)
    names = {normalize_name(name) for name in _list_references(item) if name}
    names |= {normalize_name(mention.term.id) for mention in mentions.find_mentions(project, text)}
    directory = posixpath.dirname(getattr(item, "path", ""))
    link_paths = (unquote(re.split("[#?]", link.target)[0]) for link in extract_links(text))
    paths = {
        posixpath.normpath(posixpath.join(directory, link_path)) for link_path in link_paths if link_path
    }
    paths |= set(item.links) if isinstance(item, BoardItem) else set()
    for pane, entry in pane_entries:
        identifiers = (getattr(entry, field, "") for field in ("id", "number", "name"))
        if getattr(entry, "id", None) != getattr(item, "id", "") and (
            entry.path in paths or names.intersection(map(normalize_name, identifiers))
        ):
            paths.discard(entry.path)
            yield pane, entry


def _get_entry_title(entry: Any) -> str:
    names = (getattr(entry, field, "") for field in ("name", "title", "what", "text", "path"))
    return str(next(filter(None, names)))


async def follow_link(screen: MainScreen) -> None:
    item, origin = screen.pane.selected_item, (screen.pane.kind, screen.pane.selected_key)
    models = {name: pane.model for name, pane in screen.panes.items() if name not in ("queue", "checks")}

    def find_targets(project: Project) -> list[PaneEntry]:
        entries = [
            (name, entry)
            for name, model in models.items()
            for entry in model.all_entries
            if hasattr(entry, "path")
        ]
        return list(_iter_link_targets(project, item, entries))

    targets = await screen.session.run_read(find_targets)
    if not targets:
        raise DocuratorError(
            "OBJECT_NOT_FOUND", "This links to no other entry.", "Press `/` to find one by name."
        )
    options = [(_get_entry_title(entry), (name.capitalize(), "muted")) for name, entry in targets]
    name, entry = targets[
        await screen.session.show_dialog(PickerDialog("Follow a link", options)) if len(targets) > 1 else 0
    ]
    screen.link_history.append(origin)
    screen.activate_pane(name)
    screen.pane.reveal_item(screen.pane.model.get_key(entry))
