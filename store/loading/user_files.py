"""Add the files outside the project that a host loads. They are measured by size and never read."""

import glob
import os
from collections.abc import Iterator

from docurator.store.loading.hosts import HOST_RULES, HostRules
from docurator.store.loading.model import HostContext, Load, LoadedFile
from docurator.store.loading.tokens import estimate_tokens_from_size
from docurator.store.workspace.location import ProjectLocation


def _iter_user_paths(host: HostRules) -> Iterator[str]:
    default_directory = os.path.expanduser(os.path.join("~", host.user_directory))
    directory = os.environ.get(host.user_directory_variable) or default_directory
    for pattern in host.user_globs:
        yield from sorted(glob.glob(os.path.join(glob.escape(directory), pattern), recursive=True))


def _list_ancestor_paths(host: HostRules, location: ProjectLocation) -> list[str]:
    """Return the instruction files in the directories above the project root, outermost first."""
    paths, directory = list[str](), location.root
    while directory != os.path.dirname(directory) and (
        host.searches_above_repository or directory != location.worktree_root
    ):
        directory = os.path.dirname(directory)
        found_paths = [path for name in host.files if os.path.isfile(path := os.path.join(directory, name))]
        paths[:0] = found_paths[:1] if host.loads_first_file_only else found_paths
    return paths


def add_user_files(context: HostContext, location: ProjectLocation) -> HostContext:
    """Return `context` with the user's own files, those above the root, and imports from outside it."""
    host, home_prefix = HOST_RULES[context.host], os.path.join(os.path.expanduser("~"), "")
    seen_paths: set[str] = set()

    def measure_files(paths: list[str], importer: LoadedFile | None = None) -> Iterator[LoadedFile]:
        for path in paths:
            path = os.path.normpath(os.path.join(location.root, os.path.expanduser(path)))
            if os.path.isfile(path) and os.path.realpath(path) not in seen_paths:
                seen_paths.add(os.path.realpath(path))
                name = "~/" + path.removeprefix(home_prefix) if path.startswith(home_prefix) else path
                size = os.path.getsize(path)
                file = LoadedFile(host.name, name, Load.ALWAYS, "user", size, estimate_tokens_from_size(size))
                if importer:
                    file = file._replace(
                        load=importer.load, scope=importer.scope, imported_by=importer.path or ""
                    )
                yield file

    files = [*measure_files([*_iter_user_paths(host), *_list_ancestor_paths(host, location)])]
    for file in context.files:
        files += [file, *measure_files(context.external_imports.get(file.path or "", []), file)]
    return context._replace(files=files)
