"""Implement `init`: create missing documents and install or remove the host configuration."""

import os
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import NamedTuple

from docurator.store.agents.setup import host_config, merge_driver
from docurator.store.agents.setup.documents import (
    get_protocol_path,
    list_directory_notes,
    list_index_warnings,
    list_protocol_warnings,
    plan_missing_documents,
    read_template,
)
from docurator.store.agents.setup.host_config import HOSTS
from docurator.store.agents.setup.instruction_block import (
    CLAUDE_FILE_LINES,
    BlockContent,
    remove_instruction_block,
)
from docurator.store.agents.setup.instruction_files import (
    AGENTS_FILE,
    CLAUDE_FILE,
    GEMINI_FILE,
    InstructionFilePlanner,
    has_user_content,
    list_block_paths,
)
from docurator.store.agents.setup.language import is_chinese_project
from docurator.store.agents.setup.merge_driver import ATTRIBUTES_PATH
from docurator.store.agents.setup.plan_builder import SetupPlanBuilder
from docurator.store.core.changes import FileChange, Plan
from docurator.store.loading.host_settings import list_connected_hosts
from docurator.store.loading.hosts import HOST_RULES
from docurator.store.loading.tree import WorkTree
from docurator.store.markdown.source import Source
from docurator.store.project import Project
from docurator.store.review import journal
from docurator.store.review.effects import Mechanical
from docurator.store.review.transaction import commit_plan
from docurator.store.storage import journal_table
from docurator.store.workspace.file_kinds import BUNDLED_SKILL_NAME

_INSTALL_LABEL = "Set up docurator"
_OWN_FILES_BY_HOST = {
    "claude": (CLAUDE_FILE,),
    "gemini": (GEMINI_FILE,),
    "copilot": (".github/copilot-instructions.md",),
    "opencode": ("opencode.json", "opencode.jsonc"),
}
# SHA-256 of the bundled files of earlier releases.
_RELEASED_DIGESTS = ("178a7f1d58dbe3328f52117a7c7a315469561adba1fe9540ae35d185ef5bd8e8",)


class SetupResult(NamedTuple):
    plan: Plan
    notes: list[str]
    changes_git_config: bool = False


def detect_hosts(project: Project) -> list[str]:
    """Return the hosts that are installed, are connected or have files of their own in the project."""
    connected_hosts = list_connected_hosts(WorkTree(project))
    return [
        name
        for name in HOSTS
        if name in connected_hosts
        or host_config.is_installed(name, project.root)
        or any(has_user_content(project, path) for path in _OWN_FILES_BY_HOST.get(name, ()))
    ]


def _map_bundled_files(hosts: list[str]) -> dict[str, str]:
    """Return the template name of each file that `init` writes whole for `hosts`, by path."""
    directories = {HOSTS[name].skills_directory for name in hosts} or {".agents/skills"}
    templates = {f"{directory}/{BUNDLED_SKILL_NAME}/SKILL.md": "skill" for directory in sorted(directories)}
    return templates | ({HOST_RULES["opencode"].hooks_file: "opencode_plugin"} if "opencode" in hosts else {})


def _is_unmodified(data: bytes, template_name: str) -> bool:
    data = data.replace(b"\r\n", b"\n")
    return data == read_template(template_name).encode() or sha256(data).hexdigest() in _RELEASED_DIGESTS


def _update_bundled_file(source: Source, template_name: str) -> bytes:
    """Return the template, in the line endings of `source`, unless the user has modified `source`."""
    if source.data and not _is_unmodified(source.data, template_name):
        return source.data
    return read_template(template_name).replace("\n", "\r\n" if b"\r\n" in source.data else "\n").encode()


def _list_config_paths(project: Project, hosts: Collection[str]) -> set[str]:
    paths = {host_config.find_mcp_file(project.root, name) for name in hosts}
    return paths | {HOST_RULES[name].hooks_file for name in hosts if HOSTS[name].event_matchers}


def _plan_install(project: Project, hosts: list[str]) -> SetupResult:
    builder, is_chinese = SetupPlanBuilder(project), is_chinese_project(project)
    content = BlockContent(get_protocol_path(project), is_chinese)
    all_hosts = [*hosts, *list_connected_hosts(WorkTree(project))]
    InstructionFilePlanner(project, all_hosts, content).plan_blocks(builder)
    for path, template_name in _map_bundled_files(hosts).items():
        builder.edit_file(path, partial(_update_bundled_file, template_name=template_name))
    for name in hosts:
        if HOSTS[name].event_matchers:
            builder.edit_text(HOST_RULES[name].hooks_file, host_config.add_hooks, name)
        builder.edit_text(host_config.find_mcp_file(project.root, name), host_config.add_mcp_server, name)
    documents = plan_missing_documents(project, is_chinese)
    if merged_paths := merge_driver.list_merged_paths(project, documents + builder.build_plan()):
        builder.edit_file(ATTRIBUTES_PATH, lambda source: merge_driver.add_attributes(source, merged_paths))
    notes = [f"{HOST_RULES[name].title}: {HOSTS[name].trust_instructions}." for name in hosts]
    no_host_note = (
        f"No agent host was found. Run `docurator init --host HOST` with one of: {', '.join(HOSTS)}."
    )
    return SetupResult(
        documents + builder.build_plan(),
        (notes or [no_host_note])
        + builder.notes
        + list_directory_notes(project, documents)
        + list_protocol_warnings(project, all_hosts)
        + list_index_warnings(project),
    )


def _plan_uninstall(project: Project, hosts: list[str]) -> SetupResult:
    """Plan the removal of `hosts`. Keep the blocks, skills and settings that a remaining host uses."""
    builder, notes, tree = SetupPlanBuilder(project), [], WorkTree(project)
    remaining_hosts = [name for name in list_connected_hosts(tree) if name not in hosts]
    for path in sorted(_list_config_paths(project, hosts) - _list_config_paths(project, remaining_hosts)):
        builder.edit_text(path, partial(host_config.remove_host_config, path))
    if "gemini" not in remaining_hosts and not os.path.islink(os.path.join(project.root, GEMINI_FILE)):
        builder.edit_file(GEMINI_FILE, remove_instruction_block)
    if not remaining_hosts:
        builder.edit_file(ATTRIBUTES_PATH, merge_driver.remove_attributes)
        for path in list_block_paths(project, [*HOSTS]):
            builder.edit_file(path, remove_instruction_block)
        if any(line.encode() in (tree.read_bytes(AGENTS_FILE) or b"") for line in CLAUDE_FILE_LINES):
            config_path = host_config.find_mcp_file(project.root, "opencode")
            builder.edit_text(config_path, host_config.remove_opencode_instructions, CLAUDE_FILE)
    kept_files = _map_bundled_files(remaining_hosts) if remaining_hosts else {}
    for path, template_name in _map_bundled_files([*HOSTS]).items():
        data = None if path in kept_files else tree.read_bytes(path)
        if data and _is_unmodified(data, template_name):
            builder.edit_file(path, lambda _: None)
        elif data:
            notes.append(f"{path} has been edited, so it stays.")
    return SetupResult(
        [_restore_original_content(project, file_change) for file_change in builder.build_plan()],
        notes + builder.notes,
    )


def _restore_original_content(project: Project, file_change: FileChange) -> FileChange:
    """Return `file_change` with the exact pre-`init` bytes if the file is unmodified since `init`.

    This preserves empty JSON objects that the removal would otherwise delete.
    """
    for write_id in journal_table.list_ids_by_label(project.database, _INSTALL_LABEL):
        for path, before, after, *_ in journal.load_file_changes(project, write_id):
            if (path, after) == file_change[:2] and before is not None and b"docurator" not in before:
                return file_change._replace(after=before)
    return file_change


def run_setup(
    project: Project, hosts: list[str], *, remove: bool = False, dry_run: bool = False
) -> SetupResult:
    """Install or remove `hosts` as one undoable write. Memory documents are never removed."""
    plan_setup = _plan_uninstall if remove else _plan_install
    setup = plan_setup(project, hosts)
    if setup.plan and not dry_run:
        label = "Remove docurator's host configuration" if remove else _INSTALL_LABEL
        written_changes = commit_plan(
            project,
            label,
            lambda: plan_setup(project, hosts).plan,
            Mechanical(),
            allowed_paths={
                *_list_config_paths(project, HOSTS),
                *_map_bundled_files([*HOSTS]),
                ATTRIBUTES_PATH,
            },
        )
        for file_change in written_changes:
            if file_change.after is None:
                with suppress(OSError):  # `removedirs` deletes only empty directories.
                    os.removedirs(os.path.dirname(project.resolve_path(file_change.path)))
        setup = setup._replace(plan=written_changes)
    return setup._replace(changes_git_config=merge_driver.configure_driver(project, setup.plan, dry_run))
