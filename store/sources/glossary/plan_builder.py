"""Build the plan for a term edit: the glossary, its HTML page and, for a new file, the docs index."""

import json
import posixpath
import re

from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import normalize_name
from docurator.store.markdown.source import Splice
from docurator.store.sources import doc_index
from docurator.store.sources.glossary import keywords, load_glossaries, page, parse_glossary_bytes
from docurator.store.sources.glossary.editor import EditResult, GlossaryEditor
from docurator.store.sources.glossary.escaping import escape_name
from docurator.store.sources.glossary.formats.term_files import list_identity_spans
from docurator.store.sources.glossary.writer import Entry, FieldValues
from docurator.store.sources.snapshot import ProjectSnapshot, parse_valid_document
from docurator.store.storage.cache import compute_digest
from docurator.store.workspace.path_patterns import list_literal_paths

EMPTY_GLOSSARY_TITLES = ("Project Glossary", "项目术语表")
_DESCRIPTION = "What the project's words mean"


def create_editor(snapshot: ProjectSnapshot, path: str, data: bytes) -> GlossaryEditor:
    return GlossaryEditor(snapshot, path, data, parse_glossary_bytes(snapshot, path, data))


def load_editor(snapshot: ProjectSnapshot, path: str) -> GlossaryEditor:
    """Return an editor of one read of `path`. A preview takes no lock, so the cached parse can be older."""
    data, glossary = snapshot.read_bytes(path) or b"", load_glossaries(snapshot)[path]
    if glossary.digest != compute_digest(data):
        return create_editor(snapshot, path, data)
    return GlossaryEditor(snapshot, path, data, glossary)


def build_edit_plan(
    snapshot: ProjectSnapshot, path: str, before: bytes | None, edit_result: EditResult
) -> Plan:
    data, glossary = edit_result
    page_change = page.sync_managed_page(snapshot, path, data, glossary)
    return [FileChange(path, before, data), *([page_change] if page_change else [])]


def _select_target_glossary(snapshot: ProjectSnapshot, section: str) -> str:
    """Return the path of the glossary for a new term, or "" if there is none.

    Prefer the glossary that contains `section`, then the first one in use. A term does not go to one
    of several sub-packages unless `section` selects it.
    """
    glossaries = {
        path: glossary for path, glossary in load_glossaries(snapshot).items() if glossary.accepts_terms
    }
    for path, glossary in glossaries.items() if section else ():
        if section in (path, snapshot.get_package(path)) or any(
            keywords.is_same_title(section, heading.title) for heading in glossary.headings
        ):
            return path
    unparsed_paths = [
        path
        for path, glossary in glossaries.items()
        if any(diagnostic.code == "NOT_UNDERSTOOD" for diagnostic in glossary.diagnostics)
    ]
    has_term_files = any(glossary.is_term_file for glossary in glossaries.values())
    configured_paths = snapshot.settings["paths.glossary"]
    if len({*map(snapshot.get_package, glossaries)}) > 1 and not configured_paths:
        glossaries = {
            path: glossary for path, glossary in glossaries.items() if not snapshot.get_package(path)
        }
    return min(
        glossaries,
        key=lambda path: (
            not (configured_paths or glossaries[path].entries) and (path in unparsed_paths or has_term_files)
        ),
        default="",
    )


def _build_empty_glossary(snapshot: ProjectSnapshot, is_chinese: bool = False) -> tuple[str, bytes]:
    """Return the path and content of a new glossary in the configured directory or the docs directory."""
    directory = snapshot.get_document_directory()
    existing_spellings = [name for name in snapshot.list_paths("folder") if name.lower() == directory]
    directories = [*list_literal_paths(snapshot.settings, "glossary"), *existing_spellings, directory]
    path = f"{directories[0]}/glossary.md"
    if snapshot.read_bytes(path) is not None:
        raise DocuratorError(
            "WRITE_FAILED", f"{path} exists but is not read as a glossary.", "Add it to `paths.glossary`."
        )
    return path, doc_index.prepend_front_matter(
        snapshot, path, f"# {EMPTY_GLOSSARY_TITLES[is_chinese]}\n\n{page.SYNC_COMMENT}\n"
    ).encode()


def plan_empty_glossary(snapshot: ProjectSnapshot, is_chinese: bool) -> Plan:
    if _select_target_glossary(snapshot, ""):
        return []
    path, data = _build_empty_glossary(snapshot, is_chinese)
    return build_edit_plan(snapshot, path, None, (data, parse_glossary_bytes(snapshot, path, data)))


def _select_term_file_path(snapshot: ProjectSnapshot, sibling_path: str, name: str) -> str:
    directory, file_name = posixpath.split(sibling_path)
    stem, extension = posixpath.splitext(file_name)
    slug = "-".join(re.findall(r"[^\W_]+", normalize_name(name)))[:80] or "term"
    is_page_directory = stem.lower() in ("index", "_index", "readme")
    path = (
        f"{posixpath.dirname(directory)}/{slug}/{file_name}"
        if is_page_directory
        else f"{directory}/{slug}{extension}"
    )
    if snapshot.read_bytes(path) is not None:
        raise DocuratorError("WRITE_FAILED", f"{path} already exists.", "Rename that file or the term.")
    return path


def plan_term_file_rename(editor: GlossaryEditor, entry: Entry, values: FieldValues, name: str) -> Plan:
    """Plan a copy of the term's file under `name`, and deprecate the original."""
    snapshot, old_path = editor.snapshot, editor.path
    copy = parse_valid_document(old_path, editor.update_term(entry, values, name)[0])
    data = copy.apply_splices(*(Splice(*span, []) for span in list_identity_spans(copy.front_matter)))
    return [
        FileChange(_select_term_file_path(snapshot, old_path, name), None, data),
        *build_edit_plan(snapshot, old_path, editor.document.data, editor.deprecate_term(entry, {}, name)),
    ]


def plan_term_file(snapshot: ProjectSnapshot, sibling_path: str, name: str, values: FieldValues) -> Plan:
    """Plan a file for the term `name` beside `sibling_path`, with its title in the same form."""
    path = _select_term_file_path(snapshot, sibling_path, name)
    title = f"# {escape_name(name)}"
    if snapshot.load_document(sibling_path).front_matter.get("title"):
        title = f"---\ntitle: {json.dumps(name, ensure_ascii=False)}\n---"
    editor = create_editor(snapshot, path, f"{title}\n\n…\n".encode())
    if [term.name for term in editor.glossary.terms] != [name]:
        message = f"{name} would not be read as a term from a file of its own."
        raise DocuratorError("UNSAFE_EDIT", message, "Add it in your editor.", path=sibling_path, line=1)
    data, _ = editor.update_term(editor.glossary.entries[0], values)
    return [FileChange(path, None, data)]


def plan_new_term(snapshot: ProjectSnapshot, name: str, values: FieldValues, section: str) -> Plan:
    if path := _select_target_glossary(snapshot, section):
        if load_glossaries(snapshot)[path].is_term_file:
            return plan_term_file(snapshot, path, name, values)
        editor = load_editor(snapshot, path)
        edit_result = editor.add_term(
            name, values, "" if section in (path, snapshot.get_package(path)) else section
        )
        return build_edit_plan(snapshot, path, editor.document.data, edit_result)
    path, data = _build_empty_glossary(snapshot)
    editor = create_editor(snapshot, path, data)
    index_change = doc_index.add_index_entry(snapshot, path, _DESCRIPTION)
    return build_edit_plan(snapshot, path, None, editor.add_term(name, values, "")) + (
        [index_change] if index_change else []
    )
