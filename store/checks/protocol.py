"""Rules for a project that has a protocol file: pointers, the index, front matter and placeholders."""

import posixpath
import re
from collections.abc import Iterator

from docurator.store.checks.context import CheckContext, RuleSkipped, is_template
from docurator.store.checks.document_metadata import DocumentMetadata
from docurator.store.checks.finding import Finding
from docurator.store.checks.links import resolve_links
from docurator.store.core.dates import find_date, get_today
from docurator.store.workspace.file_kinds import INSTRUCTION_BLOCK_MARKERS

POINTER_FILES = ("AGENTS.md", "CLAUDE.md")
REQUIRED_FIELDS = ("id", "title", "status", "owner", "last-verified")
PLAN_STATUSES = ("todo", "in-progress", "done", "parked", "superseded")
DOCUMENT_STATUSES = ("active", "draft", "superseded")
DECISION_STATUSES = (*DOCUMENT_STATUSES, "proposed", "accepted", "deprecated", "rejected")
_REQUIRED_FIELD_BY_STATUS = {"parked": "reason", "superseded": "superseded-by"}


def _get_core_documents(context: CheckContext) -> dict[str, DocumentMetadata]:
    paths = (context.require_protocol(), context.get_first_path("board"), context.get_first_path("index"))
    return {
        path: context.maintained_documents[path] for path in paths if path in context.maintained_documents
    }


def _get_governed_documents(context: CheckContext) -> dict[str, DocumentMetadata]:
    """Return the documents under the directory of the index or protocol file, never those at the root."""
    protocol_path = context.require_protocol()
    directory = (posixpath.dirname(context.get_first_path("index") or protocol_path) or "docs") + "/"
    return {
        path: metadata
        for path, metadata in context.maintained_documents.items()
        if path.startswith(directory) and context.kinds.get(path) not in ("skill", "rules")
    }


def check_core_files(context: CheckContext) -> Iterator[Finding]:
    """Report a missing board or index. A site's `docs/index.md` counts as the index."""
    protocol_path = context.require_protocol()
    for kind, description in (("board", "state board"), ("index", "index of documents")):
        if not context.get_first_path(kind) and not (
            kind == "index" and context.files.find_path("docs/index.md")
        ):
            fix = f"Run `docurator init` to add one, or name yours in `paths.{kind}`."
            yield Finding(protocol_path, 1, f"The project has a protocol file but no {description}.", fix)


def check_pointer_files(context: CheckContext) -> Iterator[Finding]:
    """Report pointer files that do not reference the protocol, directly or as with `@AGENTS.md`."""
    protocol_path = context.require_protocol()
    rules = {path.removeprefix(".claude/"): path for path in reversed(context.project.list_paths("rules"))}
    paths = {name: name if context.files.find_path(name) else rules.get(name) for name in POINTER_FILES}
    texts = {
        name: re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", context.project.read_text(path))
        for name, path in paths.items()
        if path in context.maintained_documents
        or (path and path not in context.documents and not context.files.is_symlink(path))
    }
    direct_pointers = [
        name
        for name, text in texts.items()
        if posixpath.basename(protocol_path) in text or paths[name] == protocol_path
    ]
    # Claude Code falls back to AGENTS.md, and `init` omits AGENTS.md where it would hide a fallback file.
    has_marked_file = not paths["AGENTS.md"] and any(
        INSTRUCTION_BLOCK_MARKERS[0] in context.project.read_text(path)
        for path in context.documents
        if "/" not in path
    )
    for name, path in paths.items():
        if not path and (name == "CLAUDE.md" or has_marked_file):
            continue
        if not path:
            fix = f"Run `docurator init`, or create it with a line that names {protocol_path}."
            yield Finding(
                name, 1, f"{name} is missing, so agents that start there never see the protocol.", fix
            )
        elif (
            name in texts
            and name not in direct_pointers
            and not any(pointer_name in texts[name] for pointer_name in direct_pointers)
        ):
            fix = f"Add a line that sends agents to {protocol_path}. `docurator init` does."
            yield Finding(path, 1, f"{name} does not point to the protocol file.", fix)


def check_unindexed_documents(context: CheckContext) -> Iterator[Finding]:
    """Report documents missing from the index. A decision record may be in its directory's index instead."""
    governed_documents, index_path = _get_governed_documents(context), context.get_first_path("index")
    if index_path not in context.maintained_documents:
        raise RuleSkipped("there is no index to read. Name one in `paths.index`.")
    indexed_paths = {index_path}
    for link in context.compute_once(resolve_links):
        if link.source == index_path and link.resolved_path:
            indexed_paths.update((link.resolved_path, f"{link.resolved_path}/README.md"))
    indexed_paths |= {
        link.resolved_path
        for link in context.compute_once(resolve_links)
        if link.source in indexed_paths
        and link.resolved_path
        and context.kinds.get(link.resolved_path) == "record"
        if link.source.lower()
        in (posixpath.dirname(link.resolved_path).lower() + x for x in ("/readme.md", "/index.md"))
    }
    for path, metadata in governed_documents.items():
        if path not in indexed_paths:
            title = metadata.get_field("title")[0] or next(iter(metadata.headings), posixpath.basename(path))
            yield Finding(
                path,
                1,
                f"It is not listed in {index_path}.",
                f"Link to it from {index_path}.",
                fix_arguments=(title,),
            )


def _get_documents_requiring_front_matter(context: CheckContext) -> dict[str, DocumentMetadata]:
    """Return the documents that must have front matter.

    Skip the rule unless a core document has id, status and owner: a date that a stamp adds is not enough.
    """
    if not any(
        {"id", "status", "owner"} <= set(metadata.front_matter or ())
        for metadata in _get_core_documents(context).values()
    ):
        raise RuleSkipped(
            "the protocol file, board and index have no front matter with id, status and owner."
        )
    return _get_governed_documents(context) | {
        path: metadata for path, metadata in _get_core_documents(context).items() if "/" in path
    }


def check_front_matter(context: CheckContext) -> Iterator[Finding]:
    for path, metadata in _get_documents_requiring_front_matter(context).items():
        if metadata.front_matter_error:
            line, error = metadata.front_matter_error
            fix = "Close it with a line of ---, and quote any value that holds a colon."
            yield Finding(path, line, f"{error[0].upper()}{error[1:]}.", fix)
        elif metadata.front_matter is None:
            fix = f"Start the file with {', '.join(REQUIRED_FIELDS)} between two lines of ---."
            yield Finding(path, 1, "It has no front matter.", fix)
        if metadata.front_matter is None:
            continue
        for key in REQUIRED_FIELDS:
            value, line = metadata.get_field(key)
            if not value:
                yield Finding(path, line, f"The front matter has no {key}.", f"Give `{key}:` a value.")
        value, line = metadata.get_field("last-verified")
        if value and not is_template(path) and not find_date(value):
            fix = f"Read the document, then write the day, as in {get_today()}."
            yield Finding(path, line, f"last-verified is {value}, which is not a date.", fix)


def _get_allowed_statuses(context: CheckContext, path: str) -> tuple[str, ...]:
    return {"plan": PLAN_STATUSES, "record": DECISION_STATUSES}.get(
        context.kinds.get(path, ""), DOCUMENT_STATUSES
    )


def check_statuses(context: CheckContext) -> Iterator[Finding]:
    for path, metadata in _get_documents_requiring_front_matter(context).items():
        (status, line), allowed_statuses = metadata.get_field("status"), _get_allowed_statuses(context, path)
        required_field = _REQUIRED_FIELD_BY_STATUS.get(status, "")
        if status and status not in allowed_statuses and not (is_template(path) and status in PLAN_STATUSES):
            description = {"plan": "a plan", "record": "a decision"}.get(
                context.kinds.get(path, ""), "a document"
            )
            yield Finding(
                path,
                line,
                f"{status} is not a status of {description}.",
                f"Use one of {', '.join(allowed_statuses)}.",
            )
        elif required_field and not (
            metadata.get_field(required_field)[0] or metadata.get_field(required_field.replace("-", "_"))[0]
        ):
            fix = f"Add `{required_field}:` to the front matter."
            yield Finding(path, line, f"It is {status}, but has no {required_field}.", fix)


def check_duplicate_ids(context: CheckContext) -> Iterator[Finding]:
    first_path_by_id: dict[str, str] = {}
    for path, metadata in _get_documents_requiring_front_matter(context).items():
        name, line = metadata.get_field("id")
        if name and not is_template(path) and first_path_by_id.setdefault(name, path) != path:
            yield Finding(
                path, line, f"The id {name} is also that of {first_path_by_id[name]}.", "Give one a new id."
            )


def check_placeholders(context: CheckContext) -> Iterator[Finding]:
    core_documents = _get_core_documents(context)
    for path, metadata in (
        core_documents
        | {
            name: context.maintained_documents[name]
            for name in POINTER_FILES
            if name in context.maintained_documents
        }
    ).items():
        fields = [
            (line, value)
            for value, line in (metadata.front_matter or {}).values()
            if re.fullmatch("<.+>", value)
        ]
        for line, text in (*fields, *metadata.placeholders):
            yield Finding(path, line, f"The placeholder {text} is left in.", "Fill it in or delete it.")
        owner, line = metadata.get_field("owner")
        if path in core_documents and owner == "unassigned":
            yield Finding(
                path, line, "Its owner is still unassigned.", "Set `owner:` to the maintainer of this file."
            )
