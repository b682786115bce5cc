"""A proposal's rival with its warning, and what the searches for rivals share."""

import posixpath
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from docurator.store.core.changes import Change
from docurator.store.core.errors import DocuratorError
from docurator.store.core.proposal import Proposal
from docurator.store.core.redaction import redact_text
from docurator.store.core.related_entry import PROPOSAL_KIND, RelatedEntry
from docurator.store.core.text import truncate_text
from docurator.store.review.operations import get_kind, get_operation
lazy from docurator.store.core import directives

_MAX_QUOTE_LENGTH = 80
_MAX_PASSAGES = 200  # of one proposal that are searched for directives


class Rivalry(NamedTuple):
    warning: str
    rival: RelatedEntry


def quote_text(text: str) -> str:
    return f'"{truncate_text(redact_text(text), _MAX_QUOTE_LENGTH)}"'


def list_proposed_passages(change: Change) -> list[str]:
    """Return the passages that `change` adds, or [] if it has no operation or its fields are invalid."""
    with suppress(DocuratorError):
        return [text for text in get_operation(change.kind).get_comparable_text(change) if text]
    return []


def make_proposal_entry(proposal: Proposal, excerpt: str = "") -> RelatedEntry:
    excerpt = excerpt or next(iter(list_proposed_passages(proposal.change)), "")
    return RelatedEntry(
        PROPOSAL_KIND, proposal.id, proposal.change.title, excerpt=excerpt, branch=proposal.branch
    )


@lru_cache(maxsize=1 << 12)
def _extract_directives(text: str) -> list[directives.Directive]:
    return directives.extract_directives(text)


def list_directives(change: Change) -> list[directives.Directive]:
    if change.kind == "term" or change.action == "deprecate":
        return []
    passages = list_proposed_passages(change)[:_MAX_PASSAGES]
    if get_kind(change).has_unique_title:
        passages += [change.fields.get(name, "") for name in get_kind(change).markdown_fields]
    return [directive for text in passages for directive in _extract_directives(text)]


def _get_scope_directory(path: str) -> str:
    """Return the directory to which a nested instruction file is confined, with a final slash, or ""."""
    directory, name = posixpath.split(path)
    is_nested = (
        directory and not directory.startswith(".") and name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
    )
    return f"{directory}/" if is_nested else ""


def have_common_scope(path: str, other_path: str) -> bool:
    shorter, longer = sorted(map(_get_scope_directory, (path, other_path)), key=len)
    return longer.startswith(shorter)


def describe_opposition(span: str, directive: directives.Directive, source: str) -> str:
    own_verb, other_verb = ("forbids", "calls for") if directive.is_forbidden else ("calls for", "forbids")
    return f"It {own_verb} `{redact_text(span)}`, which {source} {other_verb}."
