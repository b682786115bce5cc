"""Warn of the stale claims that a proposal would add, as judged by the resolvers that `check` uses."""

from docurator.store.claims.drafts import Draft
from docurator.store.core.changes import Change
from docurator.store.review.operations import get_kind
lazy from docurator.store.claims.model import ClaimResult

_MAX_WARNINGS = 5


def build_draft(change: Change, target_path: str) -> Draft:
    """Return the Markdown that `change` proposes for `target_path`, with its commands as shell blocks."""
    kind = get_kind(change)
    texts = [change.fields.get(name, "") for name in kind.markdown_fields]
    texts += [f"```sh\n{change.fields[name]}\n```" for name in kind.command_fields if change.fields.get(name)]
    scope_kind = "decision" if change.kind == "decision" else "rules"
    return Draft(target_path, "\n\n".join(texts), change.base if kind.is_whole_file else "", scope_kind)


def format_claim_warnings(change: Change, results: list[ClaimResult]) -> list[str]:
    reports_links = not get_kind(change).sanitized_fields  # otherwise sanitization reports them
    warnings = (
        result.message + (f" Write `{result.replacement}`." if result.replacement else "")
        for result in results
        if reports_links or result.claim.type != "link"
    )
    return list(dict.fromkeys(warnings))[:_MAX_WARNINGS]
