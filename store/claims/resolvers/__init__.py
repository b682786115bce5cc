"""One resolver for each type of claim. A resolver yields no result for a claim that it cannot judge."""

from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.resolvers.absent_tools import resolve_absent_tools
from docurator.store.claims.resolvers.counts import resolve_counts
from docurator.store.claims.resolvers.declared_arguments import resolve_declared_arguments
from docurator.store.claims.resolvers.extras import resolve_extras
from docurator.store.claims.resolvers.flags import resolve_script_flags
from docurator.store.claims.resolvers.globs import resolve_globs
from docurator.store.claims.resolvers.locations import resolve_locations
from docurator.store.claims.resolvers.modules import resolve_modules
from docurator.store.claims.resolvers.package_tools import resolve_package_tools
from docurator.store.claims.resolvers.paths import resolve_paths
from docurator.store.claims.resolvers.skills import resolve_skills
from docurator.store.claims.resolvers.symbols import resolve_symbols
from docurator.store.claims.resolvers.tasks import resolve_tasks
from docurator.store.claims.resolvers.tools import resolve_tools
from docurator.store.claims.resolvers.values import (
    resolve_file_versions,
    resolve_locked_versions,
    resolve_values,
)
from docurator.store.claims.resolvers.versions import resolve_versions


def resolve_claims(context: ResolutionContext, claims: list[Claim]) -> list[ClaimResult]:
    """Return at most one result per span. If a span has several types, the first resolver decides."""
    results: dict[tuple[str, int, int], ClaimResult] = {}
    for types, resolve in (
        (("path", "link", "import"), resolve_paths),
        (("glob",), resolve_globs),
        (("task",), resolve_tasks),
        (("package extra",), resolve_extras),
        (("skill",), resolve_skills),
        (("script flag",), resolve_script_flags),
        (("version",), resolve_versions),
        (("count",), resolve_counts),
        (("tool",), resolve_tools),
        (("tool",), resolve_package_tools),
        (("symbol", "subcommand", "flag"), resolve_symbols),
        (("flag", "subcommand"), resolve_declared_arguments),
        (("path", "symbol", "skill"), resolve_modules),
        (("tool",), resolve_absent_tools),
    ):
        pending = [
            claim
            for claim in claims
            if _get_resolver_type(claim) in types and _get_span(claim) not in results
        ]
        for result in resolve(context, pending):
            results.setdefault(_get_span(result.claim), result)
        if (
            resolve is resolve_script_flags
        ):  # the later resolvers search history for names that may be external
            context.required_object_error = context.repository.missing_object_error
    symbols = [claim for claim in claims if claim.type == "symbol" and _get_span(claim) not in results]
    versions = [claim for claim in claims if claim.type == "version"]
    for result in (  # these relate a claim to the rest of its line
        *resolve_locations(context, symbols, results.values()),
        *resolve_values(context, symbols),
        *resolve_file_versions(context, versions, results.values()),
        *resolve_locked_versions(context, versions),
    ):
        previous = results.get(span := _get_span(result.claim))
        results[span] = previous if previous and previous.is_stale else result
    return sorted(results.values(), key=lambda result: result.claim)


def _get_resolver_type(claim: Claim) -> str:
    if claim.type == "task" and claim.owner == "package extra":
        return claim.owner
    return "script flag" if claim.type == "flag" and claim.owner.startswith("./") else claim.type


def _get_span(claim: Claim) -> tuple[str, int, int]:
    return claim.path, claim.line, claim.end_column
