"""Recognize the names that the code no longer spells out, and still provides or reads."""

import re

from docurator.store.claims.code_search import Query, build_name_query, find_present
from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.model import ClaimResult

_ACCESSOR = re.compile(r"(?:get|set|is)([A-Z])(\w+)")


def find_derived_results(context: ResolutionContext, results: list[ClaimResult]) -> set[ClaimResult]:
    queries = {result: query for result in results if result.is_stale and (query := _build_query(result))}
    present = find_present(context.repository, set(queries.values()))
    return {result for result, query in queries.items() if query in present}


def _build_query(result: ClaimResult) -> Query | None:
    """Return a query for the code from which the name of `result` would be derived."""
    claim = result.claim
    if result.renamed_to:
        return None
    if claim.type == "path" and result.code == "never" and "/" in claim.name.strip("./"):
        # The program may read or write it.
        return _build_string_query(claim.name.removeprefix("./").rstrip("/"))
    if claim.type != "symbol" or result.code != "symbol":
        return None
    if (accessor := _ACCESSOR.fullmatch(claim.name)) and result.target.endswith((".java", ".kt")):
        return build_name_query(accessor[1].lower() + accessor[2])  # Lombok and Kotlin generate accessors
    if claim.name.isupper() and claim.name.count("_") > 2:
        return _build_string_query(claim.name.partition("_")[2])  # a prefix is added at run time
    return None


def _build_string_query(text: str) -> Query:
    return Query(rf"""["']{re.escape(text)}/?["']""", (text.lower(),), (text,))
