"""Encode the `body` column of the `proposals` table.

A whole-file proposal contains the file twice. Once it is decided, its long strings move to `version_table`,
and the body's "versions" key maps "base" or "fields.NAME" to the version id.
"""

import json

from docurator.store.core.changes import Change
from docurator.store.core.proposal import Proposal, deserialize_proposal, serialize_proposal
from docurator.store.storage.database import Transaction
lazy from docurator.store.storage import version_table

MIN_COMPACTED_LENGTH = 2000


def encode_body(proposal: Proposal) -> str:
    return json.dumps(serialize_proposal(proposal), ensure_ascii=False)


def _parse_body(text: str) -> tuple[Proposal, dict[str, int]] | None:
    """Return the proposal in `text` and the version ids of its long strings, or None if it is damaged."""
    try:
        body = json.loads(text)
        proposal, version_ids = deserialize_proposal(body), body.get("versions", {})
        return (proposal, version_ids) if all(type(item) is int for item in version_ids.values()) else None
    except ValueError, TypeError, AttributeError, RecursionError:
        return None


def _replace_strings(proposal: Proposal, strings: dict[str, str]) -> Proposal:
    """Return `proposal` with `strings`, which are keyed like the "versions" of a body."""
    if not strings:
        return proposal
    change = proposal.change
    fields = {name: strings.get(f"fields.{name}", value) for name, value in change.fields.items()}
    return proposal._replace(change=change._replace(fields=fields, base=strings.get("base", change.base)))


def compact_body(transaction: Transaction, root: str, text: str) -> str:
    """Store the long strings of the body `text` as versions, and return the body that refers to them."""
    if not (parsed_body := _parse_body(text)):
        return text
    proposal, version_ids = parsed_body
    change = proposal.change
    chain = f"proposal:{change.kind}:{root}{change.title}"
    strings = {"base": change.base} | {f"fields.{name}": value for name, value in change.fields.items()}
    for key, string in strings.items():
        if len(string) >= MIN_COMPACTED_LENGTH:
            version_ids[key] = version_table.store_version(transaction, chain, string.encode())
    body = serialize_proposal(_replace_strings(proposal, dict.fromkeys(version_ids, "")))
    return json.dumps({**body, "versions": version_ids}, ensure_ascii=False) if version_ids else text


def decode_bodies(transaction: Transaction, rows: list[tuple[str, str]]) -> list[Proposal]:
    """Return the proposal in each `(id, body)` of `rows`.

    A damaged row yields a placeholder of kind "damaged", which can only be rejected.
    """
    bodies = [_parse_body(text) or (None, {}) for _, text in rows]
    all_version_ids = [version_id for _, version_ids in bodies for version_id in version_ids.values()]
    contents = version_table.load_versions(transaction, all_version_ids) if all_version_ids else {}
    proposals = []
    for (proposal_id, _), (proposal, version_ids) in zip(rows, bodies, strict=True):
        strings = {key: contents[item].decode() for key, item in version_ids.items() if item in contents}
        if proposal and proposal.id == proposal_id and len(strings) == len(version_ids):
            proposals.append(_replace_strings(proposal, strings))
        else:
            reason = "This proposal is damaged in the state file. Reject it, and have it proposed again."
            change = Change("damaged", "read", ascii(proposal_id)[1:-1], {"why": reason})
            proposals.append(Proposal(str(proposal_id), change, "state file"))
    return proposals
