"""Resolve the dependencies that a package's own rules file names: another package may still have them."""

import posixpath
import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from docurator.store.claims.code_search import build_name_query
from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.extraction.tokens import is_compound
from docurator.store.claims.manifests.requirements import OWN_PACKAGE, Requirement
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.resolvers.tools import is_asserted
from docurator.store.claims.source_code import is_code_file

_MAX_PACKAGE_FILES = 500
_SAMPLE_COUNT = 8  # versions per manifest
_MANIFEST_NAMES = ("package.json", "composer.json", "pyproject.toml", "Cargo.toml", "go.mod", "Gemfile")


def resolve_package_tools(context: ResolutionContext, claims: list[Claim]) -> Iterator[ClaimResult]:
    """A name is doubtful if it left the manifest beside the document and all code below that."""
    for path, document_claims in groupby(claims, lambda claim: claim.path):
        directory = posixpath.dirname(path)
        if not directory or context.scopes[path].kind != "rules":
            continue
        manifests = (f"{directory}/{name}" for name in _MANIFEST_NAMES)
        if manifest := next((path for path in manifests if path in context.repository.files), ""):
            former_names = _list_former_names(context, manifest)
            for claim in document_claims:
                if claim.name in former_names and (result := _check_removal(context, claim, manifest)):
                    yield result


def _list_names(requirements: tuple[Requirement, ...]) -> set[str]:
    """Return the packages' names, and their runs of one or two words: chromadb for ai-chroma-db-store."""
    names: set[str] = set()
    for requirement in requirements:
        if requirement.constraint != OWN_PACKAGE:
            words = re.findall(r"[a-z0-9]+", requirement.name.rpartition("/")[2])
            names.update((requirement.name, *words, *map("".join, pairwise(words))))
    return names


def _list_former_names(context: ResolutionContext, manifest: str) -> set[str]:
    read = context.manifests.read_requirements
    commits = [change.commit for change in context.history.list_changes(manifest)]
    samples = commits[:: len(commits) // _SAMPLE_COUNT + 1] + commits[-2:]
    return {name for commit in samples for name in _list_names(read(manifest, commit))} - _list_names(
        read(manifest, None)
    )


def _check_removal(context: ResolutionContext, claim: Claim, manifest: str) -> ClaimResult | None:
    repository, directory = context.repository, posixpath.dirname(manifest)
    origin = context.find_origin(claim)
    start = context.history.head if origin is None else origin
    old_requirements = context.manifests.read_requirements(manifest, start)
    is_full_name = any(requirement.name == claim.name for requirement in old_requirements)
    if (
        claim.command  # the workspace's root may provide the program
        or not (is_full_name or is_compound(claim.token))
        or claim.name not in _list_names(old_requirements)
        or not is_asserted(context, claim)
    ):
        return None
    paths = [path for path in repository.files if path.startswith(f"{directory}/") and is_code_file(path)]
    query = build_name_query(claim.name, claim.name.replace("-", "_"), ignore_case=True)
    if len(paths) > _MAX_PACKAGE_FILES or any(
        query.is_found_in(path, repository.read_text(path)) for path in paths
    ):
        return None
    commit = context.manifests.find_change(
        manifest, start, lambda declared: claim.name in _list_names(declared)
    )
    message = f"`{manifest}` dropped `{claim.name}` {context.describe_commit(commit)}."
    summary = f"{posixpath.basename(manifest)} dropped {claim.name}"
    return context.build_result(claim, "tool", message, summary, commit, manifest, verdict="doubtful")
