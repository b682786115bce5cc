"""Add a rule as a new section, or append it to the existing section with the same title.

Fields: `title`, `text`, and optionally `path`, which defaults to the instruction files that the
connected hosts load.
"""

from docurator.store.core.changes import Change, Fields, Plan
from docurator.store.core.entries import Rule
from docurator.store.core.errors import DocuratorError
from docurator.store.core.similarity import Passage, PassageIndex, split_passages
from docurator.store.core.text import collapse_whitespace, normalize_name
from docurator.store.loading.host_settings import list_connected_hosts, load_host_rules
from docurator.store.loading.hosts import HOST_RULES
from docurator.store.loading.model import Load
from docurator.store.loading.tree import WorkTree
from docurator.store.sources import rules
from docurator.store.sources.generated import detect_generated_file
from docurator.store.sources.snapshot import ProjectSnapshot
from docurator.store.workspace.file_kinds import INSTRUCTION_BLOCK_MARKERS, normalize_path
lazy from docurator.store.loading.instructions import InstructionLoader
lazy from docurator.store.sources.rules.writer import insert_rule

_HOST_INSTRUCTION_FILES = ("agents.md", "claude.md", ".claude/claude.md", "gemini.md")


def find_primary_file(snapshot: ProjectSnapshot) -> str:
    """Return the path of the first instruction file that is not a pointer."""
    results = rules.parse_files(snapshot)
    host_paths = _list_host_paths(snapshot)
    non_pointer_paths = [path for path in host_paths if results[path].format != "pointer"]
    configured_paths = snapshot.list_paths("rules") if snapshot.settings["paths.rules"] else []
    return [
        *non_pointer_paths,
        *configured_paths,
        *(path for path in host_paths if path.lower() == "agents.md"),
        *(path for path in host_paths if INSTRUCTION_BLOCK_MARKERS[0] in snapshot.read_text(path)),
        *_map_loaded_files(snapshot).get("codex", ()),  # a fallback file, which a new AGENTS.md would hide
        "AGENTS.md",
    ][0]


def _list_host_paths(snapshot: ProjectSnapshot) -> list[str]:
    paths = rules.parse_files(snapshot)
    return [path for filename in _HOST_INSTRUCTION_FILES for path in paths if path.lower() == filename]


def _map_loaded_files(snapshot: ProjectSnapshot) -> dict[str, list[str]]:
    """Return the real paths of the instructions that each connected host always loads, in load order."""

    def list_loaded_paths(host_name: str) -> list[str]:
        loader = InstructionLoader(tree, load_host_rules(tree, host_name), "")
        loader.load_directories([])
        return [tree.get_real_path(file.path or "") for file in loader.files if file.load == Load.ALWAYS]

    tree = WorkTree(snapshot)
    return snapshot.memoize(
        "connected host files", lambda: {name: list_loaded_paths(name) for name in list_connected_hosts(tree)}
    )


def _list_missing_hosts(snapshot: ProjectSnapshot, *paths: str) -> list[str]:
    """Return the connected hosts that load instructions, but none of `paths`."""
    real_paths = set(map(WorkTree(snapshot).get_real_path, paths))
    loaded_files = _map_loaded_files(snapshot)
    return [name for name, loaded in loaded_files.items() if loaded and real_paths.isdisjoint(loaded)]


def _choose_file(snapshot: ProjectSnapshot, section_paths: list[str]) -> str:
    """Return the file that most connected hosts load; among equals, one of `section_paths`.

    A nested or path-scoped file is never chosen, because the rule would apply to only part of the project.
    Nor is the protocol file, which most hosts do not load.
    """
    primary_path, host_paths = find_primary_file(snapshot), _list_host_paths(snapshot)
    section_paths = [path for path in section_paths if path not in snapshot.list_paths("protocol")]
    primary_text = snapshot.read_text(primary_path) if section_paths else ""
    candidates = [
        *(path for path in section_paths if path == primary_path),
        *(path for path in host_paths if path in section_paths),
        *(path for path in section_paths if path in snapshot.settings["paths.rules"]),
        *(path for path in section_paths if f"@{path}" in primary_text.split()),
        primary_path,
        *(host_paths if not snapshot.settings["paths.rules"] else ()),
    ]
    return min(candidates, key=lambda path: len(_list_missing_hosts(snapshot, path)))


def _list_target_paths(snapshot: ProjectSnapshot, fields: Fields, path: str) -> list[str]:
    """Return `path`, and unless the user chose it, a file for each connected host that does not load it."""
    paths = [path]
    if fields.get("path") or snapshot.settings["paths.rules"]:
        return paths
    for name, loaded_paths in _map_loaded_files(snapshot).items():
        if (
            name in _list_missing_hosts(snapshot, *paths)
            and snapshot.classify_path(loaded_paths[0]) == "rules"
            and not detect_generated_file(snapshot, loaded_paths[0])
        ):
            paths.append(loaded_paths[0])
    return paths


def _map_sections(snapshot: ProjectSnapshot, title: str) -> dict[str, Rule]:
    """Return the first section named `title` in each instruction file, by path, last file first."""
    return {
        rule.path: rule
        for rule in reversed(rules.list_rules(snapshot))
        if normalize_name(rule.title) == normalize_name(title)
    }


def _resolve_target(snapshot: ProjectSnapshot, fields: Fields) -> tuple[str, Rule | None]:
    """Return the target path and its section with the requested title, or None for the section."""
    title, text = collapse_whitespace(fields.get("title", "")), fields.get("text", "")
    if not title or not text.strip():
        raise DocuratorError(
            "INVALID_INPUT", "A rule needs a title and a text.", "Provide both `title` and `text`."
        )
    sections = _map_sections(snapshot, title)
    path = normalize_path(fields.get("path", "")) or _choose_file(snapshot, [*reversed(sections)])
    snapshot.resolve_path(path)
    generated = detect_generated_file(snapshot, path)
    if generated and generated.source and snapshot.classify_path(generated.source) in rules.KINDS:
        path = generated.source
    if snapshot.classify_path(path) not in rules.KINDS and path != find_primary_file(snapshot):
        fix = f"Omit the path to add the rule to {find_primary_file(snapshot)}."
        raise DocuratorError("NOT_WRITABLE", f"{path} is not an instruction file.", fix)
    return path, sections.get(path)


def draft_change(snapshot: ProjectSnapshot, fields: Fields) -> Change:
    path, section = _resolve_target(snapshot, fields)
    base = snapshot.read_entry_text(section) if section else ""
    if normalize_name(fields["text"]) in normalize_name(base):
        raise DocuratorError("NO_CHANGE", f"{path} already contains this rule.", "No proposal is needed.")
    return Change("rule", "extend" if section else "add", collapse_whitespace(fields["title"]), fields, base)


def find_target(snapshot: ProjectSnapshot, change: Change) -> str:
    return _resolve_target(snapshot, change.fields)[0]


def get_comparable_text(change: Change) -> list[str]:
    return split_passages(change.fields.get("text", ""))


def index_existing_text(snapshot: ProjectSnapshot, change: Change) -> PassageIndex:
    return snapshot.memoize(
        "rule passages",
        lambda: PassageIndex(
            Passage(text, path)
            for path in dict.fromkeys(rule.path for rule in rules.list_rules(snapshot))
            for text in split_passages(snapshot.read_text(path))
        ),
    )


def find_conflict(snapshot: ProjectSnapshot, change: Change) -> tuple[str, str] | None:
    """Return the section's base and current text if a base line was changed or removed, else None.

    Added lines are not a conflict, so two rules can be appended to one section in sequence.
    """
    _, section = _resolve_target(snapshot, change.fields)
    current_text = snapshot.read_entry_text(section) if section else ""
    return (
        None
        if set(change.base.split("\n")) <= {"", *current_text.split("\n")}
        else (change.base, current_text)
    )


def list_warnings(snapshot: ProjectSnapshot, change: Change) -> list[str]:
    path, _ = _resolve_target(snapshot, change.fields)
    primary_path, warnings = find_primary_file(snapshot), []
    if (
        "path" in change.fields
        and path != primary_path
        and path.lower() in _HOST_INSTRUCTION_FILES
        and primary_path in snapshot.read_text(path)
    ):
        warnings.append(
            f"{path} points at {primary_path}, so agents that read only {primary_path} will miss this rule."
        )
    elif not detect_generated_file(snapshot, primary_path):
        is_scoped = "/" in path and path not in snapshot.list_paths("protocol")
        target_paths = _list_target_paths(snapshot, change.fields, path)
        if not is_scoped and (missing_hosts := _list_missing_hosts(snapshot, *target_paths)):
            titles = ", ".join(HOST_RULES[name].title for name in missing_hosts)
            warnings.append(f"This rule will not reach {titles}: {path} is not loaded there.")
    return warnings + _list_size_warnings(snapshot, change, path)


def _list_size_warnings(snapshot: ProjectSnapshot, change: Change, path: str) -> list[str]:
    """Return a warning if Codex is connected and the rule would end past its size limit."""
    tree = WorkTree(snapshot)
    target_paths = map(tree.get_real_path, _list_target_paths(snapshot, change.fields, path))
    sections = _map_sections(snapshot, change.fields["title"])
    for codex_path in {*_map_loaded_files(snapshot).get("codex", ())}.intersection(target_paths):
        lines = (snapshot.read_bytes(codex_path) or b"").splitlines(keepends=True)
        end = sections[codex_path].end if codex_path in sections else len(lines)
        limit = load_host_rules(tree, "codex").total_byte_limit
        if sum(map(len, lines[:end])) + len(change.fields["text"].encode()) > limit:
            return [f"Codex reads only the first {limit:,} bytes of {codex_path}, so it will miss this rule."]
    return []


def build_plan(snapshot: ProjectSnapshot, change: Change) -> Plan:
    path, _ = _resolve_target(snapshot, change.fields)
    title, text = collapse_whitespace(change.fields["title"]), change.fields["text"]
    sections = _map_sections(snapshot, title)
    return [
        insert_rule(snapshot, target_path, sections.get(target_path), title, text)
        for target_path in _list_target_paths(snapshot, change.fields, path)
        if target_path == path or normalize_name(text) not in normalize_name(snapshot.read_text(target_path))
    ]
