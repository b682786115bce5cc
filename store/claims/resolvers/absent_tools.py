"""Judge the products that a rules file lists as the project's stack, and that no manifest ever declared."""

import re
from collections.abc import Iterator

from docurator.store.claims.code_search import build_name_query, find_present
from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.resolvers.tools import is_asserted

_STACK_HEADING = re.compile(r"(?i)\b(?:stack|dependencies|technolog\w+|libraries|tooling)\b|技术栈")
# The text before a product that starts a list item, or is listed after a label such as "Testing:".
_LIST_POSITION = re.compile(
    r"(?i)^\s*[-*] (?:[*`]*|[^:]*\b(?:framework|database|orm|test|testing|build|lint\w*|styling|state)"
    r"\b[^:]*:[*\s]*(?:.*(?:[,+]| with| and) )?`?)$"
)
_PRODUCT_END = re.compile(r"[*`]*(?:\s*$|\s*[,+|(]| v?\d| [-–—] | (?:for|with|and)\b)")
_STEM_LENGTH = 5  # a manifest may spell the rest differently, as turbo for Turborepo


def resolve_absent_tools(context: ResolutionContext, claims: list[Claim]) -> Iterator[ClaimResult]:
    claims = [claim for claim in claims if _is_listed_product(context, claim)]
    if not claims or context.repository.is_partial_clone:
        return
    declared_text = " ".join(requirement.name for _, requirement in context.manifests.list_declarations())
    queries = {
        claim: build_name_query(*dict.fromkeys((name, name.replace("-", "_"))), ignore_case=True)
        for claim in claims
        if (name := claim.name.removesuffix(".js"))[:_STEM_LENGTH] not in declared_text
        and name not in context.repository.path_stems
    }
    present = find_present(context.repository, set(queries.values()))
    for claim, query in queries.items():
        if declared_text and query not in present:
            message = f"No manifest declares `{claim.token}`, and the code does not name it."
            yield ClaimResult(claim, "doubtful", "never", message, f"{claim.name} is not declared")


def _is_listed_product(context: ResolutionContext, claim: Claim) -> bool:
    if claim.command or context.scopes[claim.path].kind != "rules":
        return False
    line = context.get_line(claim)
    is_listed = (
        _STACK_HEADING.search(context.get_heading(claim))
        and _LIST_POSITION.search(line[: claim.column])
        and _PRODUCT_END.match(line, claim.end_column)
    )
    return bool(is_listed) and is_asserted(context, claim)
