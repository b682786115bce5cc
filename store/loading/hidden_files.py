"""Find the fallback files, such as `AGENTS.md`, that a host skips because its own file exists."""

import posixpath
import re
from collections.abc import Iterator

from docurator.store.loading.hosts import HostRules
from docurator.store.loading.instructions import InstructionLoader
from docurator.store.loading.model import Omission
from docurator.store.loading.tree import FileTree, get_entry_type, list_ancestors
from docurator.store.workspace.file_kinds import INSTRUCTION_BLOCK_MARKERS

_MAX_POINTER_BYTES = 600


def read_content_lines(tree: FileTree, path: str) -> set[str]:
    """Return the non-blank lines of `path`, without headings and the block that `init` adds."""
    text = (tree.read_bytes(path) or b"").decode("utf-8-sig", "replace")
    text = re.sub("(?s)" + ".*?".join(INSTRUCTION_BLOCK_MARKERS), "", text)
    return {line.strip() for line in text.splitlines() if line.strip() and not line.startswith("#")}


def is_copy(lines: set[str], loaded_lines: set[str]) -> bool:
    """Return whether at least half of `lines` are among `loaded_lines`."""
    return 2 * len(lines - loaded_lines) <= len(lines)


def find_hidden_files(
    tree: FileTree, host: HostRules, loader: InstructionLoader, directories: list[str]
) -> Iterator[Omission]:
    """Yield each `AGENTS.md` in `directories` that `loader` skipped and whose text it has not loaded.

    A copy of a loaded file, and a short file that refers to the host's own file, lose nothing.
    """
    if "AGENTS.md" not in host.fallback_files:
        return
    paths = (posixpath.join(directory, "AGENTS.md") for directory in directories)
    skipped_paths = [
        path for path in paths if get_entry_type(tree, path) == "file" and not loader.has_loaded(path)
    ]
    loaded_lines = {
        line for file in loader.files if skipped_paths for line in read_content_lines(tree, file.path or "")
    }
    own_name = host.files[0]
    for path in skipped_paths:
        lines, directory = read_content_lines(tree, path), posixpath.dirname(path)
        text = "\n".join(lines)
        if is_copy(lines, loaded_lines) or (own_name in text and len(text) <= _MAX_POINTER_BYTES):
            continue
        candidates = (
            posixpath.join(ancestor, name)
            for ancestor in list_ancestors(directory)[::-1]
            for name in host.files
        )
        if hiding_path := next((path for path in candidates if get_entry_type(tree, path) == "file"), ""):
            message = f"{host.title} does not load {path}, because {hiding_path} exists."
            fix = f"Add the line `@AGENTS.md` to {posixpath.join(directory, own_name)}."
            yield Omission(host.name, path, 1, "hidden", message, fix)
