"""Plan the creation of missing memory documents and their entries in the documentation index."""

import os
import posixpath
import re
from importlib.resources import files

from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import format_count, truncate_text
from docurator.store.loading.hosts import HOST_RULES
from docurator.store.markdown.inline import extract_links, extract_plain_text
from docurator.store.project import Project
from docurator.store.sources import doc_index
from docurator.store.sources.glossary.operation import plan_new_glossary
from docurator.store.workspace.file_kinds import AGENT_DOC_DIRECTORY, SETTING_BY_KIND, is_in_package

_MAX_TITLE_LENGTH = 120
# Each pair is (English, Chinese).
_DESCRIPTIONS = {
    "protocol": ("The rules for keeping this memory", "维护项目记忆的规则"),
    "board": ("Where work stands", "工作进展"),
    "decisions": ("What is settled, and why", "已定的决策及其理由"),
    "glossary": ("What the project's words mean", "项目术语的含义"),
}
_INDEX_HEADERS = ("# Documents\n\n| File | What it is |\n", "# 文档\n\n| 文件 | 内容 |\n")
_HOSTS_WITHOUT_IMPORTS = ("codex", "cursor", "opencode")


def read_template(name: str) -> str:
    return files(__package__).joinpath(f"templates/{name}.txt").read_text(encoding="utf-8")


def get_protocol_path(project: Project) -> str:
    """Return the path of the protocol file, or the path at which `init` creates it."""
    return next(iter(project.list_paths("protocol")), f"{project.get_document_directory()}/AGENT-PROTOCOL.md")


def plan_missing_documents(project: Project, is_chinese: bool) -> Plan:
    directory = project.get_document_directory()
    has_decisions = project.list_paths("record", "record_folder", "decision_log") or project.list_decisions()
    required_documents = (
        (get_protocol_path(project), "protocol", project.list_paths("protocol")),
        (
            f"{directory}/STATE.md",
            "board",
            project.list_sections() or project.list_paths("board"),
        ),
        (f"{directory}/decisions/README.md", "decisions", has_decisions),
    )
    plan = plan_new_glossary(project, is_chinese)
    descriptions = {file_change.path: _DESCRIPTIONS["glossary"][is_chinese] for file_change in plan[:1]}
    for path, template_name, is_present in required_documents:
        if not is_present and not _has_file(project, path):
            template = read_template(f"{template_name}.zh" if is_chinese else template_name)
            text = doc_index.prepend_front_matter(project, path, template)
            plan.append(FileChange(path, None, text.encode()))
            descriptions[path] = _DESCRIPTIONS[template_name][is_chinese]
    return _add_index_entries(project, plan, descriptions, is_chinese)


def _has_file(project: Project, path: str) -> bool:
    """Return whether `path` exists, ignoring case.

    Names that differ only in case cannot coexist on a case-insensitive file system.
    """
    directory = os.path.join(project.root, posixpath.dirname(path))
    names = os.listdir(directory) if os.path.isdir(directory) else []
    return posixpath.basename(path).lower() in map(str.lower, names)


def _add_index_entries(project: Project, plan: Plan, descriptions: dict[str, str], is_chinese: bool) -> Plan:
    changes = {change.path: change for change in plan}
    directory = project.get_document_directory()
    index_path = doc_index.find_index(project, f"{directory}/README.md")
    if index_path:
        for path, description in descriptions.items():
            if doc_index.find_index(project, path) != index_path:
                continue
            data = changes[index_path].after if index_path in changes else None
            if index_change := doc_index.add_index_entry(project, path, description, data):
                changes[index_path] = FileChange(
                    index_path, project.read_bytes(index_path), index_change.after
                )
        return list(changes.values())
    index_path = f"{directory}/README.md"
    # A second index would change which documents an existing protocol file governs.
    is_indexed = project.list_paths("protocol") and project.list_paths("index")
    if (
        is_indexed
        or _has_file(project, index_path)
        or (directory == "docs" and _has_file(project, "docs/index.md"))
    ):
        return plan
    all_descriptions = {
        **{path: _read_title(project, path) for path in _list_indexable_paths(project, index_path)},
        **dict.fromkeys(project.list_paths("board"), _DESCRIPTIONS["board"][is_chinese]),
        **dict.fromkeys(project.list_paths("glossary"), _DESCRIPTIONS["glossary"][is_chinese]),
        **dict.fromkeys(project.list_paths("decision_log"), _DESCRIPTIONS["decisions"][is_chinese]),
        **descriptions,
    }
    rows = [
        (
            f"| [{_escape_cell(posixpath.relpath(path, directory))}"
            f"]({doc_index.make_link_target(path, index_path)}) | {_escape_cell(summary)} |\n"
        )
        for path, summary in sorted(all_descriptions.items())
    ]
    text = _INDEX_HEADERS[is_chinese] + "|---|---|\n" + "".join(rows)
    return [*plan, FileChange(index_path, None, text.encode())]


def _list_indexable_paths(project: Project, index_path: str) -> list[str]:
    """Return the paths that `check` requires in `index_path` once a protocol file exists."""
    directory = (posixpath.dirname(index_path) or "docs") + "/"
    paths = project.list_paths(
        "document", *(kind for kind in SETTING_BY_KIND if kind not in ("skill", "rules"))
    )
    return [
        path for path in paths if path.startswith(directory) and path != index_path and "/_attic/" not in path
    ]


def _read_title(project: Project, path: str) -> str:
    try:
        heading = re.search(r"(?m)^# +(.+)", project.read_text(path))
    except DocuratorError:
        heading = None
    return truncate_text(extract_plain_text(heading[1]), _MAX_TITLE_LENGTH) if heading else "—"


def _escape_cell(text: str) -> str:
    return re.sub(r"[\[\]|<\\]", r"\\\g<0>", text)


def list_directory_notes(project: Project, plan: Plan) -> list[str]:
    """Return a note if `plan` creates the protocol file outside `docs/`."""
    path = get_protocol_path(project)
    if is_in_package(path, AGENT_DOC_DIRECTORY) and any(change.path == path for change in plan):
        return [f"docs/ belongs to a published site, so the new documents are in {AGENT_DOC_DIRECTORY}/."]
    return []


def list_protocol_warnings(project: Project, host_names: list[str]) -> list[str]:
    """Return a warning if the protocol file that `init` created has rules that some hosts do not load."""
    titles = [HOST_RULES[name].title for name in _HOSTS_WITHOUT_IMPORTS if name in host_names]
    template = read_template("protocol")
    for path in project.list_paths("protocol")[:1] if titles else ():
        _, is_generated, appended_text = project.read_text(path).partition(template)
        if is_generated and appended_text.strip():
            return [
                f"Move the rules at the end of {path} to AGENTS.md: they do not reach {', '.join(titles)}."
            ]
    return []


def list_index_warnings(project: Project) -> list[str]:
    """Return a warning if `check` will report documents that the existing index does not link.

    `init` does not add those links to a user's index.
    """
    if not project.list_paths("protocol") and (
        index_path := doc_index.find_index(project, get_protocol_path(project))
    ):
        linked_paths = {
            doc_index.resolve_link(index_path, link.target)
            for link in extract_links(project.read_text(index_path))
        }
        if unlinked_paths := set(_list_indexable_paths(project, index_path)) - linked_paths:
            return [
                f"{index_path} has no link to {format_count(len(unlinked_paths), 'document')} "
                "beside it, which"
                " `docurator check` will now report. `docurator check --fix` adds the links."
            ]
    return []
