"""Resolve the extras of the project's own Python packages, as in `shop[redis]`."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.manifests.formats import ManifestError, get_table, load_manifest
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.resolvers.tasks import resolve_tasks

_PLACEHOLDER = re.compile(r"\b(?:extra|name|provider|feature|group|backend|service)(?:s|\d)?\b")


def resolve_extras(context: ResolutionContext, claims: list[Claim]) -> Iterator[ClaimResult]:
    """The `command` of each of `claims` is the package's name. Another project's package has no result."""
    directories: dict[str, str] = {}
    for path in context.repository.find_by_suffix("pyproject.toml") if claims else ():
        with suppress(ManifestError):
            project = get_table(load_manifest(path, context.repository.read_text(path) or ""), "project")
            if "optional-dependencies" in project:
                directories[str(project.get("name")).replace("_", "-")] = posixpath.dirname(path)
    own_claims = [
        claim._replace(owner="extra", directory=directories[claim.command])
        for claim in claims
        if claim.command in directories
    ]
    results = {  # another package of the repository may have an extra of the same name
        result.claim: result
        for result in resolve_tasks(context, own_claims)
        if posixpath.dirname(result.target) == result.claim.directory
    }
    yield from results.values()
    for claim in own_claims:
        if not (claim in results or claim.is_example or claim.is_hedged or _PLACEHOLDER.search(claim.name)):
            path = posixpath.join(claim.directory, "pyproject.toml")
            message = f"`{path}` has no extra `{claim.name}`."
            yield ClaimResult(
                claim, "doubtful", "never", message, f"{claim.name} is not defined", target=path
            )
