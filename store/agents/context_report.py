"""What each host loads on this machine: the project's files, the user's own files and the brief."""

import os
from functools import partial

from docurator.store.agents.hosts import MAX_CONTEXT_BYTES
from docurator.store.core.errors import DocuratorError
from docurator.store.loading.context import compute_context
from docurator.store.loading.host_settings import list_connected_hosts, list_hosts_in_use
from docurator.store.loading.hosts import HOST_RULES
from docurator.store.loading.model import HostContext, Load, LoadedFile
from docurator.store.loading.tokens import estimate_tokens
from docurator.store.loading.tree import WorkTree, get_entry_type
from docurator.store.loading.user_files import add_user_files
from docurator.store.project import Project
lazy from docurator.store.retrieval.brief import build_brief


def resolve_context_path(project: Project, path: str, base_directory: str) -> str:
    """Return `path` relative to the root. It is looked up in `base_directory`, then in the root."""
    candidates = [os.path.realpath(os.path.join(base, path)) for base in (base_directory, project.root)]
    inside_paths = [name for name in candidates if (name + os.sep).startswith(os.path.join(project.root, ""))]
    if not inside_paths:
        raise DocuratorError("OUTSIDE_PROJECT", f"{path} is outside the project.", "Use a path inside it.")
    if existing_path := next(filter(os.path.exists, inside_paths), ""):
        return "" if existing_path == project.root else project.make_relative_path(existing_path)
    raise DocuratorError("NOT_FOUND", f"{path} does not exist.", "Name a directory or file of the project.")


def _injects_brief(tree: WorkTree, host_name: str, path: str) -> bool:
    starts_in_subdirectory = path and get_entry_type(tree, path) == "directory"
    runs_hooks = not starts_in_subdirectory or HOST_RULES[host_name].runs_hooks_in_subdirectory
    return runs_hooks and host_name in list_connected_hosts(tree)


def build_context_report(
    project: Project, path: str = "", host_names: list[str] | None = None
) -> list[HostContext]:
    """Return the context at `path` of each of `host_names` (default: the hosts in use).

    The brief is included only where a hook injects it, because building it can require git's history.
    """
    tree = WorkTree(project)
    contexts = []
    for name in list_hosts_in_use(tree) if host_names is None else host_names:
        context = add_user_files(compute_context(tree, name, path), project.location)
        if _injects_brief(tree, name, path):
            budget = min(project.settings["brief_bytes"], MAX_CONTEXT_BYTES)
            text = project.memoize("injected brief", partial(build_brief, project, budget=budget)).text
            brief = LoadedFile(name, None, Load.ALWAYS, "brief", len(text.encode()), estimate_tokens(text))
            context.files.insert(sum(file.load == Load.ALWAYS for file in context.files), brief)
        contexts.append(context)
    return contexts
