"""Parse one `SKILL.md` leniently: its front matter may be missing or invalid."""

lazy import tomllib

from docurator.store.core.entries import Diagnostic, Skill
from docurator.store.core.text import collapse_whitespace, normalize_nfc, truncate_text
from docurator.store.markdown.document import Document
from docurator.store.markdown.inline import extract_plain_text
from docurator.store.sources.parse_result import ParseResult
from docurator.store.sources.skills import get_directory_name
from docurator.store.sources.verification_dates import (
    DateSpan,
    find_date_spans,
    get_verification_date,
    list_date_diagnostics,
)
from docurator.store.workspace.file_kinds import TOML_COMMAND_DIRECTORY, is_toml_command


def _build_entry(document: Document, kind: str, default_name: str, date_spans: list[DateSpan]) -> Skill:
    front_matter = document.front_matter
    name = normalize_nfc(collapse_whitespace(front_matter.get("name")) or default_name)
    return Skill(
        id=f"{kind}:{name}",
        name=name,
        path=document.path,
        line=1,
        end=max(len(document.lines), 1),
        description=collapse_whitespace(front_matter.get("description")) or _get_first_paragraph(document),
        verified=get_verification_date(date_spans),
        gate=front_matter.get("metadata.verify", "verify") if kind == "skill" else "",
        size=len(document.data),
    )


def read_document(document: Document) -> ParseResult:
    date_spans = find_date_spans(document)
    skill = _build_entry(document, "skill", get_directory_name(document.path), date_spans)
    diagnostics = (
        *_list_front_matter_diagnostics(document),
        *list_date_diagnostics(document.path, date_spans),
    )
    return ParseResult((skill,), diagnostics, "skill", skill.verified)


def read_command(document: Document, kind: str) -> ParseResult:
    """Parse a file of the kind "command" or "subagent", whose front matter is optional."""
    if is_toml_command(document.path):
        return _read_toml_command(document)
    name = document.path.rpartition("/")[2].rpartition(".")[0]
    for suffix in (".prompt", ".agent", ".chatmode"):
        name = name.removesuffix(suffix)
    command = _build_entry(document, kind, name, find_date_spans(document))
    return ParseResult((command,), (), kind, command.verified)


def _read_toml_command(document: Document) -> ParseResult:
    """Parse a command of Gemini CLI, which names `git/commit.toml` "git:commit"."""
    name = f"/{document.path}".partition(TOML_COMMAND_DIRECTORY)[2].removesuffix(".toml").replace("/", ":")
    diagnostics: tuple[Diagnostic, ...] = ()
    try:
        table = tomllib.loads(document.get_text())
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        message = f"This command is not valid TOML, so the host cannot load it: {error}."
        table, diagnostics = (
            {},
            (Diagnostic(document.path, getattr(error, "lineno", 1), "NOT_UNDERSTOOD", message),),
        )
    text = str(table.get("description") or table.get("prompt", "")).strip().partition("\n\n")[0]
    command = _build_entry(document, "command", name, find_date_spans(document))
    command = command._replace(description=truncate_text(collapse_whitespace(text), 300))
    return ParseResult((command,), diagnostics, "command", command.verified)


def _get_first_paragraph(document: Document) -> str:
    return next(
        (
            truncate_text(extract_plain_text(block.text), 300)
            for block in document.blocks
            if block.kind == "paragraph"
        ),
        "",
    )


def _list_front_matter_diagnostics(document: Document) -> list[Diagnostic]:
    front_matter, path = document.front_matter, document.path
    if front_matter.error:
        message = (
            f"In this skill {front_matter.error}. docurator parses it line by line, but a host may ignore it."
        )
        return [Diagnostic(path, front_matter.error_line, "BAD_FRONT_MATTER", message)]
    if not front_matter.end:
        message = (
            "This skill has no front matter, so it is named after its directory. Add a name and description."
        )
        return [Diagnostic(path, 1, "NO_FRONT_MATTER", message)]
    return []
