"""Choose the instruction files that get the block, so that each host loads it and none loads less.

A host reads its fallback file only while its own file is absent, so creating a file can hide another.
"""

import os
import posixpath
from functools import partial

from docurator.store.agents.setup import codex_config, host_config
from docurator.store.agents.setup.instruction_block import (
    BlockContent,
    remove_instruction_block,
    write_instruction_block,
)
from docurator.store.agents.setup.plan_builder import SetupPlanBuilder
from docurator.store.core.errors import DocuratorError
from docurator.store.loading.hidden_files import is_copy, read_content_lines
from docurator.store.loading.host_settings import list_hosts_in_use, load_host_rules
from docurator.store.loading.hosts import HOST_RULES
from docurator.store.loading.instructions import InstructionLoader
from docurator.store.loading.tree import WorkTree, list_ancestors, list_memory_directories
from docurator.store.markdown.imports import find_imports
from docurator.store.markdown.source import Source
from docurator.store.project import Project
from docurator.store.sources.snapshot import parse_valid_document
from docurator.store.workspace.files import Absent, Present

AGENTS_FILE, CLAUDE_FILE, GEMINI_FILE = "AGENTS.md", "CLAUDE.md", "GEMINI.md"
_LIMIT_INCREMENT = 1024  # Larger than the block.


def has_user_content(project: Project, path: str) -> bool:
    """Return whether `path` exists and is more than a file that `init` created for its block."""
    if os.path.islink(os.path.join(project.root, path)):
        return True
    try:
        file = project.read_file(path)
        if not isinstance(file, Present):
            return not isinstance(file, Absent)
        return bool(remove_instruction_block(Source(path, file.data)).strip())
    except DocuratorError:  # The file is outside the project, or is not text.
        return os.path.exists(os.path.join(project.root, path))


def list_block_paths(project: Project, host_names: list[str]) -> list[str]:
    """Return the root instruction files of `host_names` that have a block."""
    tree = WorkTree(project)
    hosts = [load_host_rules(tree, name) for name in host_names]
    paths = [path for host in hosts for path in (*host.files, *host.fallback_files)]
    return [path for path in dict.fromkeys(paths) if b"docurator:begin" in (tree.read_bytes(path) or b"")]


class InstructionFilePlanner:
    """Plan the blocks for `host_names`, which include the hosts that are already connected."""

    def __init__(self, project: Project, host_names: list[str], content: BlockContent) -> None:
        self._project, self._tree = project, WorkTree(project)
        self._host_names, self._content = host_names, content
        self._codex = load_host_rules(self._tree, "codex")
        self._has_content = partial(has_user_content, project)
        self._main_path = self._choose_main_file()

    def _choose_main_file(self) -> str:
        """Return `AGENTS.md`, unless it is absent and a fallback file serves every host."""
        fallback_paths = [*self._codex.files[len(HOST_RULES["codex"].files) :]]
        fallback_paths += [CLAUDE_FILE] * ("codex" not in self._host_names)
        return next(filter(self._has_content, [AGENTS_FILE, *fallback_paths]), AGENTS_FILE)

    def _find_claude_file(self) -> str:
        """Return the file that disables Claude Code's `AGENTS.md` fallback, or "" if the fallback applies."""
        names, location = HOST_RULES["claude"].files, self._project.location
        if "claude" not in self._host_names:
            return next(filter(self._has_content, names[:-1]), "")  # The last name is a personal file.
        has_parent_file = any(
            os.path.isfile(os.path.join(location.worktree_root, parent, name))
            for parent in list_ancestors(location.prefix.rstrip("/"))[:-1]
            for name in names
        )
        return next(filter(self._has_content, names), CLAUDE_FILE if has_parent_file else "")

    def _inherits_block(self, path: str) -> bool:
        """Return whether `path` has no block of its own and imports the main file, which gets one."""
        data = self._tree.read_bytes(path) or b""
        if b"@" not in data or b"docurator:begin" in data:
            return False
        return any(
            posixpath.normpath(posixpath.join(posixpath.dirname(path), target)) == self._main_path
            for _, target in find_imports(parse_valid_document(path, data))
        )

    def _choose_gemini_imports(self) -> dict[str, list[str]]:
        """Cover `GEMINI.md`, which a session in a subdirectory reads, and a file that replaces it."""
        names, main_path = load_host_rules(self._tree, "gemini").files, self._main_path
        main_lines = read_content_lines(self._tree, main_path)
        other_names = [name for name in names if name.endswith(".md")][:1]
        imports = {}
        for path in [GEMINI_FILE, *other_names * {GEMINI_FILE, main_path}.isdisjoint(names)]:
            has_copy = main_lines and is_copy(main_lines, read_content_lines(self._tree, path))
            imports[path] = [] if has_copy or {path, main_path} <= {*names} else [main_path]
        return imports

    def _choose_imports(self) -> dict[str, list[str]]:
        """Return the project-relative paths that each file's block imports."""
        main_path, protocol_path = self._main_path, self._content.protocol_path
        imports = {main_path: [protocol_path]}
        if (claude_path := self._find_claude_file()) and not self._inherits_block(claude_path):
            imports.setdefault(
                claude_path, [protocol_path, *[main_path] * (not self._has_content(main_path))]
            )
        if "codex" in self._host_names and self._has_content(override_path := self._codex.files[0]):
            imports[override_path] = []
        for path, targets in self._choose_gemini_imports().items() if "gemini" in self._host_names else ():
            imports.setdefault(path, targets)
        return imports

    def plan_blocks(self, builder: SetupPlanBuilder) -> None:
        # A new AGENTS.md disables opencode's CLAUDE.md fallback.
        hides_claude_file = not self._has_content(self._main_path) and self._has_content(CLAUDE_FILE)
        byte_limit = min(self._codex.total_byte_limit, HOST_RULES["codex"].total_byte_limit)
        real_paths = {self._tree.get_real_path(self._content.protocol_path)}
        for path, targets in self._choose_imports().items():
            if (real_path := self._tree.get_real_path(path)) in real_paths:
                continue
            real_paths.add(real_path)
            directory = posixpath.dirname(path) or "."
            content = self._content._replace(
                protocol_path=posixpath.relpath(self._content.protocol_path, directory),
                imports=tuple(posixpath.relpath(target, directory) for target in targets),
                refers_to_claude_file=hides_claude_file and path == self._main_path,
            )
            builder.edit_file(path, partial(write_instruction_block, content=content, byte_limit=byte_limit))
        for path in list_block_paths(self._project, ["claude"]):
            if self._tree.get_real_path(path) not in real_paths and not self._has_content(path):
                builder.edit_file(path, lambda _: None)
        if hides_claude_file and "opencode" in (*self._host_names, *list_hosts_in_use(self._tree)):
            config_path = host_config.find_mcp_file(self._project.root, "opencode")
            builder.edit_text(config_path, host_config.add_opencode_instructions, CLAUDE_FILE)
        if "codex" in self._host_names:
            self._raise_codex_limit(builder)

    def _raise_codex_limit(self, builder: SetupPlanBuilder) -> None:
        """Make room for a new block if it would push other instructions past Codex's size limit."""
        added_byte_count = max(map(builder.get_added_byte_count, self._codex.files))
        if added_byte_count <= 0:
            return
        limit = self._codex.total_byte_limit
        reduced_rules = self._codex._replace(total_byte_limit=max(limit - added_byte_count, 1))
        for directory in list_memory_directories(self._tree):
            loader = InstructionLoader(self._tree, reduced_rules, directory)
            loader.load_directories([])
            if any(file.dropped_bytes for file in loader.files):
                config_path, key = host_config.HOSTS["codex"].mcp_file, "project_doc_max_bytes"
                builder.edit_text(config_path, codex_config.add_setting, key, limit + _LIMIT_INCREMENT)
                builder.notes.append(
                    f"Codex: the instructions reach its size limit. Shorten them, or raise `{key}` in "
                    f"{config_path}; `docurator context` shows what is dropped."
                )
                return
