"""Bind `approve ID` to the diff that `show ID` displayed in an earlier process."""

import hashlib
import json
from contextlib import suppress

from docurator.store.core.errors import DocuratorError
from docurator.store.core.proposal import Proposal
from docurator.store.project import Project
from docurator.store.review.diff import extract_changed_lines
from docurator.store.review.preview import Preview, build_preview
from docurator.store.storage import fact_table

_TOPIC, _NAME = "displayed", "digests"
_MAX_DIGESTS = 200


def _compute_digest(preview: Preview) -> str:
    return hashlib.sha256(json.dumps(extract_changed_lines(preview.plan)).encode()).hexdigest()[:32]


def _load_digests(project: Project) -> dict[str, str]:
    """Return the digests by proposal id, least recently displayed first."""
    return dict(fact_table.get_facts(project.database, project.location.prefix, _TOPIC).get(_NAME, {}))


def record_displayed_diff(project: Project, preview: Preview) -> None:
    """Record that the user saw `preview`. Read-only state is ignored: it permits no approval either."""
    digests = _load_digests(project)
    digests.pop(preview.proposal.id, None)
    recent_digests = [*digests.items(), (preview.proposal.id, _compute_digest(preview))][-_MAX_DIGESTS:]
    with suppress(DocuratorError), project.database.begin_transaction() as transaction:
        fact_table.put_fact(transaction, project.location.prefix, _TOPIC, _NAME, dict(recent_digests))


def require_displayed_diff(project: Project, proposal: Proposal) -> None:
    """Raise DIFF_CHANGED if a diff of `proposal` was displayed and approval would now write another."""
    digest = _load_digests(project).get(proposal.id)
    if digest and digest != _compute_digest(build_preview(project, proposal)):
        message = f"The diff of {proposal.id} has changed since it was shown. Nothing was written."
        raise DocuratorError(
            "DIFF_CHANGED", message, f"Run `docurator show {proposal.id}`, then approve again."
        )
