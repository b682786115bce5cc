"""Amend a proposal so that it replaces an existing entry instead of standing beside it."""

import re

from docurator.store.core.changes import Change, Fields
from docurator.store.core.errors import DocuratorError
from docurator.store.core.passages import locate_passages, split_sentences
from docurator.store.core.proposal import Proposal
from docurator.store.core.related_entry import RelatedEntry
from docurator.store.core.text import normalize_name
from docurator.store.project import Project
from docurator.store.review.preview import draft_amendment, resolve_target


def _get_rule_sentence(change: Change) -> str:
    """Return the text of the rule that `change` proposes, or "" unless it is one paragraph or list item."""
    passages = list(locate_passages(change.fields.get("text", "")))
    return passages[0].text if [passage.kind for passage in passages] == ["prose"] else ""


def can_supersede(change: Change, entry: RelatedEntry) -> bool:
    if entry.branch or entry.status in ("superseded", "deprecated", "rejected"):
        return False
    match change.kind, entry.kind:
        case "decision", "decision":
            return change.action == "add" or change.fields.get("supersedes") == entry.id
        case "term", "term":
            return change.action == "add" or change.title == entry.title
        case "rule", ("rule" | "skill" | "lesson"):
            return bool(_get_rule_sentence(change))
    return False


def _replace_sentence(text: str, entry: RelatedEntry, replacement: str) -> str:
    """Return `text` with the sentence `entry.excerpt` replaced. The rest of its passage is kept."""
    lines = text.split("\n")
    for passage in locate_passages(text):
        for sentence in split_sentences(passage.text) if passage.start == entry.line - 1 else ():
            if passage.kind == "prose" and normalize_name(sentence) == normalize_name(entry.excerpt):
                source = "\n".join(lines[passage.start : passage.end])
                pattern = r"\s+".join(map(re.escape, sentence.split()))
                new_source = re.sub(pattern, lambda _: replacement, source, count=1)
                return "\n".join([*lines[: passage.start], new_source, *lines[passage.end :]])
    message = f"{entry.path}:{entry.line} is not a sentence that can be replaced."
    raise DocuratorError("UNSAFE_EDIT", message, "Edit that file, then approve the proposal.")


def draft_supersession(project: Project, proposal: Proposal, entry: RelatedEntry) -> Change:
    """Return the amendment of `proposal` that replaces `entry`, for which `can_supersede` is true.

    A decision supersedes it, a term renames it, and a rule takes the place of its matching sentence.
    """
    change = proposal.change
    fields: Fields = change.fields
    if change.kind == "rule":
        text = resolve_target(project, proposal)[0].read_text(entry.path)
        fields = {"path": entry.path, "content": _replace_sentence(text, entry, _get_rule_sentence(change))}
        return draft_amendment(project, proposal, fields, "edit")
    if change.kind == "decision":
        fields = fields | {"supersedes": entry.id}
    elif change.action == "add":
        fields = {name: value for name, value in fields.items() if name != "section"}
        fields |= {"name": entry.title, "id": entry.id, "rename_to": change.title}
    return draft_amendment(project, proposal, fields)
