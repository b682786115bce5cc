"""A change that awaits a verdict, with its origin metadata."""

import json
import zlib
from typing import Any, NamedTuple

from docurator.store.core.changes import Change
from docurator.store.core.text import normalize_name

EXTERNAL_EDIT_ID_PREFIX = "o-"
REPAIR_ID_PREFIX = "r-"
REPAIR_ORIGIN = "docurator"


class Proposal(NamedTuple):
    id: str
    change: Change
    origin: str = ""
    created_at: float = 0.0
    worktree: str = ""
    branch: str = ""
    wording: str = ""  # the user's verbatim request
    impact: str = ""
    session: str = ""
    status: str = "pending"  # pending, approved, rejected; see `reopen_proposal` for amendment, replaced
    reason: str = ""
    decided_at: float = 0.0
    repeats: int = 0


_STRING_FIELDS = ("id", "origin", "worktree", "branch", "wording", "impact", "session")


def serialize_proposal(proposal: Proposal) -> dict[str, Any]:
    """Return `proposal` in the format that the outbox and the queue store."""
    strings = {name: getattr(proposal, name) for name in _STRING_FIELDS}
    return {**strings, "created_at": proposal.created_at, **proposal.change._asdict()}


def deserialize_proposal(body: dict[str, Any]) -> Proposal:
    """Build a proposal from the untrusted `body`. Raise `ValueError` for a value of the wrong type."""
    fields = body.get("fields")
    strings = {name: body.get(name, "") for name in (*_STRING_FIELDS, "kind", "action", "title", "base")}
    if not isinstance(fields, dict) or not isinstance(body.get("created_at"), int | float):
        raise ValueError("`fields` or `created_at` is missing or has the wrong type")
    if not all(isinstance(value, str) for value in (*strings.values(), *fields.values())):
        raise ValueError("a field is not a string")
    # raises for a lone surrogate, which cannot be stored
    "".join((*strings.values(), *fields, *fields.values())).encode()
    if not 0 <= body["created_at"] < 1e11:
        raise ValueError("`created_at` is out of range")
    change = Change(
        strings.pop("kind"), strings.pop("action"), strings.pop("title"), fields, strings.pop("base")
    )
    return Proposal(change=change, created_at=body["created_at"], **strings)


def derive_amendment_id(proposal_id: str) -> str:
    """Return the id under which undo queues the reviewer's amendment of `proposal_id`."""
    return f"p-{zlib.crc32(proposal_id.encode()):08x}"


def compute_fingerprint(change: Change) -> str:
    """Return a deduplication key for `change`. Case and spacing matter only in a whole-file change."""
    is_whole_file = change.kind not in ("term", "decision", "rule", "skill", "page")
    fields = {
        name: value if is_whole_file else normalize_name(value).rstrip(".。")
        for name, value in change.fields.items()
        if not (is_whole_file and name == "why") and name not in ("origin", "query")
    }
    data = json.dumps([change.kind, change.action, sorted(fields.items())]).encode()
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}{len(data):x}"
