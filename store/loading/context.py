"""Compute what a host loads from a project. The results depend only on the project's files."""

import posixpath
from collections.abc import Iterator

from docurator.store.loading.hidden_files import find_hidden_files
from docurator.store.loading.host_settings import list_hosts_in_use, load_host_rules
from docurator.store.loading.instructions import InstructionLoader
from docurator.store.loading.model import HostContext, Load, LoadedFile, Omission
from docurator.store.loading.skills import load_commands, load_skills
from docurator.store.loading.tree import FileTree, get_entry_type, list_ancestors, list_memory_directories


def compute_context(tree: FileTree, host_name: str, path: str = "") -> HostContext:
    """Return what `host_name` loads when it starts in the directory `path`.

    If `path` is not a directory, the host starts at the root and then reads `path`.
    """
    host = load_host_rules(tree, host_name)
    if get_entry_type(tree, path) == "directory":
        start_directory, read_path, prefix = path, "", posixpath.join(path, "")
        subdirectories = [name for name in list_memory_directories(tree) if name and name.startswith(prefix)]
    else:
        start_directory, read_path, subdirectories = "", path, list_ancestors(posixpath.dirname(path))[1:]
    start_directories = list_ancestors(start_directory)
    loader = InstructionLoader(tree, host, start_directory, read_path)
    loader.load_directories(subdirectories)
    skills, skill_omissions = load_skills(tree, host, start_directories, subdirectories)
    hidden_files = find_hidden_files(tree, host, loader, start_directories + subdirectories)
    files = sorted(
        [*loader.files, *skills, *load_commands(tree, host)], key=lambda file: [*Load].index(file.load)
    )
    omissions = [*loader.omissions, *hidden_files, *skill_omissions]
    return HostContext(host.name, host.title, files, omissions, loader.external_imports)


def list_root_contexts(tree: FileTree) -> list[HostContext]:
    """Return the context of each host in use, for a session that starts at the root."""
    return [compute_context(tree, name) for name in list_hosts_in_use(tree)]


def list_loaded_files(tree: FileTree, contexts: list[HostContext] | None = None) -> dict[str, LoadedFile]:
    """Return, by real path, the most eager load of each file in `contexts` (default: the root contexts)."""
    contexts = list_root_contexts(tree) if contexts is None else contexts
    files = [file for context in contexts for file in context.files if file.path and file.kind != "user"]
    files.sort(key=lambda file: (-[*Load].index(file.load), file.cut_line))
    return {tree.get_real_path(file.path or ""): file for file in files}


def list_omissions(tree: FileTree) -> list[Omission]:
    """Return what the hosts in use drop, wherever they start, by real path and without duplicates."""
    omissions: dict[tuple[str, str], Omission] = {}
    for name in list_hosts_in_use(tree):
        for omission in _iter_host_omissions(tree, name):
            path = tree.get_real_path(omission.path)
            omissions.setdefault((path, omission.code), omission._replace(path=path))
    return [*omissions.values()]


def _iter_host_omissions(tree: FileTree, host_name: str) -> Iterator[Omission]:
    yield from compute_context(tree, host_name).omissions
    host = load_host_rules(tree, host_name)
    for directory in list_memory_directories(tree)[1:]:
        if host.total_byte_limit and not tree.list_directory(directory).keys().isdisjoint(host.files):
            loader = InstructionLoader(tree, host, directory)
            loader.load_directories([])
            # If an ancestor is truncated, its own omission covers every file that loads after it.
            yield from loader.omissions[:1]
        if not host.loads_nested_skills:
            yield from load_skills(tree, host, [directory], [])[1]
