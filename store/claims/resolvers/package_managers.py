"""Detect commands of a package manager that the project has left, or that bypass its script."""

import posixpath
import re

from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.manifests.tasks import parse_tasks
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.resolvers.path_history import find_deletion
from docurator.store.claims.resolvers.paths import list_base_directories

_ECOSYSTEMS = (
    frozendict(
        npm=("package-lock.json",),
        yarn=("yarn.lock",),
        pnpm=("pnpm-lock.yaml",),
        bun=("bun.lock", "bun.lockb"),
    ),
    frozendict(poetry=("poetry.lock",), pipenv=("Pipfile.lock",), pdm=("pdm.lock",), uv=("uv.lock",)),
)
LOCK_FILES = frozendict({manager: files for ecosystem in _ECOSYSTEMS for manager, files in ecosystem.items()})
_PROJECT_INDEPENDENT = re.compile(
    r"\s(?:-g|--global|global|view|info|publish|pack|login|whoami|version|dist-tag|deprecate|dlx|create|tool|--version)\b"
    r"|^\w+ (?:install|add|i) [^-]"
)
_MANAGER_CUE = re.compile(r"(?i)(?:(?:package|dependency) manage\w+(?: is)?|\buses?)[\s*`:|]+$")
# Arguments that mean the same to every manager of an ecosystem.
_PORTABLE_ARGUMENTS = re.compile(r"run [\w:.-]+(?: (?!--\s|--workspace|--filter|--prefix|-w\b)\S+)*")


def check_package_manager(context: ResolutionContext, claim: Claim) -> ClaimResult | None:
    repository = context.repository
    is_named = not claim.command and _MANAGER_CUE.search(context.get_line(claim), 0, claim.column)
    if (
        claim.is_example
        or not (is_named or claim.command.startswith(f"{claim.token} "))
        or _PROJECT_INDEPENDENT.search(claim.command)
    ):
        return None
    ecosystem = next(ecosystem for ecosystem in _ECOSYSTEMS if claim.name in ecosystem)
    line = context.get_line(claim)  # one that names the lock file says which manager goes with it
    lock_paths = [path for name in ecosystem[claim.name] for path in repository.find_by_suffix(name)]
    if any(name in line for name in ecosystem[claim.name]) or any(
        _may_run_beside(context, claim, path) for path in lock_paths
    ):
        return None
    for directory in list_base_directories(claim):
        old_paths = [posixpath.join(directory, name) for name in ecosystem[claim.name]]
        old_path = max(old_paths, key=context.history.get_last_commit)
        successors = [
            manager
            for manager, names in ecosystem.items()
            if any(repository.has_path(posixpath.join(directory, name)) for name in names)
        ]
        deletion = find_deletion(repository, old_path) if context.history.has_path(old_path) else None
        if deletion and len(successors) == 1 and context.is_written_before(claim, deletion.commit):
            manager, arguments = successors[0], claim.command.partition(" ")[2]
            is_portable = (
                _PORTABLE_ARGUMENTS.fullmatch(arguments)
                or (arguments == "install" and manager != "uv")
                or (arguments in ("test", "start") and manager != "bun")
            )
            when = context.describe_commit(deletion.commit)
            message = f"The project uses {manager}: `{old_path}` was deleted {when}."
            summary = f"{claim.name} gave way to {manager}"
            replacement = manager if is_portable else None
            if is_named and manager in context.get_line(claim).lower():
                return None
            return context.build_result(
                claim, "tool", message, summary, deletion.commit, old_path, replacement=replacement
            )
    return None


def _may_run_beside(context: ResolutionContext, claim: Claim, lock_path: str) -> bool:
    """Return whether the command of `claim` may be meant for the package that has the file `lock_path`."""
    directory = posixpath.dirname(lock_path)
    script = re.match(r"\w+ run ([\w:-]+)", claim.command)
    if not script or directory in list_base_directories(claim):
        return True
    path = posixpath.join(directory, "package.json")
    scripts = parse_tasks("package", path, context.repository.read_text(path) or "")
    return not scripts or script[1] in scripts


def check_shadowed_script(context: ResolutionContext, claim: Claim) -> ClaimResult | None:
    """Return a doubtful result for `bun test` if the script "test" starts another test runner."""
    if claim.is_example or claim.command != "bun test":
        return None
    paths = (posixpath.join(directory, "package.json") for directory in list_base_directories(claim))
    path = next(filter(context.repository.has_path, paths), "")
    scripts = parse_tasks("package", path, context.repository.read_text(path) or "") if path else None
    body = (scripts or {}).get("test", "")
    if "bun test" in body or not (runner := re.search(r"\b(?:vitest|jest|mocha)\b", body)):
        return None
    message = f"`bun test` starts Bun's test runner, but the script `test` of `{path}` runs {runner[0]}."
    summary = "bun test skips the test script"
    return ClaimResult(
        claim._replace(token=claim.command), "doubtful", "tool", message, summary, "bun run test", target=path
    )
