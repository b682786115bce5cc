"""Add, change, rename, deprecate or revive a term.

Fields:
- `name`: the term's name.
- `definition`, `type`, `boundary`, `source`: a non-empty value replaces the old text.
- `alias`: aliases to add, one per line.
- `clear`: fields to clear even if no new value is provided, one per line.
- `section`: the section of a new term.
- `rename_to`, `deprecate` (with `replaced_by`), `revive`: select the action.
- `id`: disambiguates terms that have the same name.
"""

from docurator.store.core.changes import Change, Fields, Plan
from docurator.store.core.entries import Term
from docurator.store.core.errors import DocuratorError
from docurator.store.core.similarity import Passage, PassageIndex
from docurator.store.core.text import collapse_whitespace, normalize_name, normalize_nfc
from docurator.store.sources.glossary import EMPTY_VALUES, find_terms_by_name, list_terms, load_glossaries
from docurator.store.sources.lookup import find_unique_entry
from docurator.store.sources.snapshot import ProjectSnapshot
lazy from docurator.store.sources.glossary import name_warnings, plan_builder
lazy from docurator.store.sources.glossary.keywords import DEPRECATED_MARKER

_TEXT_FIELDS = ("definition", "type", "boundary", "source")
_NAME_FIELDS = ("name", "section", "rename_to", "replaced_by")
_MAX_NAME_LENGTH = 200


def _make_input_error(message: str, fix: str) -> DocuratorError:
    return DocuratorError("INVALID_INPUT", message, fix)


def _clean_name(text: str) -> str:
    return normalize_nfc(collapse_whitespace(text))


def _normalize_fields(fields: Fields) -> Fields:
    """Validate `fields` and return them without empty values, trailing spaces or CRLF line endings."""
    if any("\0" in value for value in fields.values()):
        raise _make_input_error("The text contains a NUL character.", "Send plain text.")
    normalized = {key: _clean_name(fields.get(key, "")) for key in _NAME_FIELDS}
    for key in _TEXT_FIELDS:
        lines = fields.get(key, "").replace("\r\n", "\n").replace("\r", "\n").split("\n")
        normalized[key] = "\n".join(line.rstrip() for line in lines).strip()
    normalized["alias"] = "\n".join(
        dict.fromkeys(filter(None, map(_clean_name, fields.get("alias", "").split("\n"))))
    )
    normalized |= {key: fields.get(key, "") for key in ("id", "clear")}
    is_deprecation = fields.get("deprecate", "") not in ("", "no") or normalized["replaced_by"]
    normalized["deprecate"] = "yes" if is_deprecation else ""
    normalized["revive"] = "yes" if fields.get("revive", "").lower() in ("yes", "true") else ""
    if not normalized["name"]:
        raise _make_input_error(
            "The term name is empty.", 'Provide one, as in `propose term "Cart" --definition …`.'
        )
    clears_definition = "definition" in normalized["clear"].split("\n")
    if (normalized["definition"] or clears_definition) and not any(
        map(str.isalnum, normalized["definition"])
    ):
        raise _make_input_error("The definition has no letters or digits.", "Describe what the term means.")
    if any(len(normalized[key]) > _MAX_NAME_LENGTH for key in _NAME_FIELDS):
        raise _make_input_error(
            f"A name must be at most {_MAX_NAME_LENGTH} characters.", "Move the details to the definition."
        )
    if is_deprecation and normalized["rename_to"]:
        raise _make_input_error(
            "A term cannot be both renamed and deprecated.", "Renaming already deprecates the old name."
        )
    if normalized["revive"] and (is_deprecation or normalized["rename_to"]):
        raise _make_input_error(
            "Reviving cannot be combined with renaming or deprecating.",
            "Propose the other change separately.",
        )
    return {key: value for key, value in normalized.items() if value}


def describe_term(term: Term) -> str:
    """Return the reviewable content of `term`, which excludes its frequency, dates and position."""
    values_by_label = {
        "Type": term.type,
        "Boundary": term.boundary,
        "Source": term.source,
        "Maintenance rule": term.maintenance,
        "Deprecated meaning": term.deprecated_meaning,
        "Aliases": ", ".join(term.aliases),
        "Avoid": ", ".join(term.avoid),
        "Status": "" if term.status == "active" else term.status,
        "Replaced by": term.replaced_by,
    }
    lines = [f"{label}: {text}" for label, text in values_by_label.items() if text]
    return "\n".join([f"{term.name}: {term.definition}", *lines])


def _find_target_term(snapshot: ProjectSnapshot, fields: Fields, base: str = "") -> Term | None:
    """Return the term that `fields` identifies, or None.

    Ids change when terms with the same name are added or removed, so a term whose content equals `base` takes
    precedence.
    """
    matches = find_terms_by_name(snapshot, fields["name"])
    packages = dict(snapshot.list_path_values("package")) if "section" in fields else {}
    package = packages.get(fields.get("section", ""), fields.get("section"))
    if package in packages.values():  # a sub-package may give the name its own meaning
        matches = [term for term in matches if term.directory == package]
    matches = [term for term in matches if base and describe_term(term) == base] or matches
    return find_unique_entry(matches, fields.get("id") or fields["name"], lambda _: True)


def _compute_changed_values(fields: Fields, term: Term | None) -> dict[str, str]:
    """Return the new values of the `Term` fields that would change."""
    provided_fields = {key: fields[key] for key in _TEXT_FIELDS if key in fields}
    values = {
        key: text
        for key, text in provided_fields.items()
        if (key == "definition" or text.lower() not in EMPTY_VALUES)
        and not (term and text in (getattr(term, key), collapse_whitespace(getattr(term, key))))
    }
    cleared_fields = fields.get("clear", "").split("\n")
    values |= {
        key: ""
        for key in _TEXT_FIELDS
        if key in cleared_fields and key not in provided_fields and term and getattr(term, key)
    }
    old_aliases = term.aliases if term else ()
    aliases = {
        normalize_name(name): name
        for name in (*fields.get("alias", "").split("\n"), *old_aliases * ("alias" not in cleared_fields))
    }
    aliases = {key: name for key, name in aliases.items() if name and key != normalize_name(fields["name"])}
    aliases_changed = aliases.keys() != set(map(normalize_name, old_aliases)) - {
        normalize_name(fields["name"])
    }
    return values | ({"aliases": "\n".join(aliases.values())} if aliases_changed else {})


def _validate_revival(fields: Fields, term: Term) -> str:
    if term.status != "deprecated":
        raise DocuratorError("NO_CHANGE", f"{term.name} is not deprecated.", "Nothing needs reviving.")
    if DEPRECATED_MARKER.search(fields.get("definition", term.definition)[:40]):
        raise _make_input_error(
            f"The definition of {term.name} marks it as deprecated.", "Provide a new definition."
        )
    return "revive"


def _resolve_action(snapshot: ProjectSnapshot, fields: Fields, term: Term | None) -> str:
    name, new_name, replacement = fields["name"], fields.get("rename_to"), fields.get("replaced_by", "")
    if term is None:
        if new_name or "deprecate" in fields or "revive" in fields:
            raise DocuratorError(
                "OBJECT_NOT_FOUND", f"There is no term {name}.", "See `docurator list terms`."
            )
        if "definition" not in fields:
            raise _make_input_error(f"{name} is a new term, so it needs a definition.", "Add --definition.")
        return "add"
    if "revive" in fields:
        return _validate_revival(fields, term)
    if new_name and new_name != term.name:
        if normalize_name(new_name) != normalize_name(term.name) and (
            existing_terms := find_terms_by_name(snapshot, new_name)
        ):
            message = (
                f"{existing_terms[0].name} is already a term, at "
                f"{existing_terms[0].path}:{existing_terms[0].line}."
            )
            revive_hint = f"Restore {existing_terms[0].name} with --revive. " * (
                existing_terms[0].status == "deprecated"
            )
            fix = f"{revive_hint}To deprecate this term, use --deprecate --replaced-by."
            raise DocuratorError("STATE_CONFLICT", message, fix)
        if term.status == "deprecated":
            raise DocuratorError(
                "STATE_CONFLICT", f"{term.name} is deprecated.", "Add the new name as a new term."
            )
        return "rename"
    if normalize_name(replacement) == normalize_name(term.name):
        raise _make_input_error(f"{term.name} cannot replace itself.", "Name another term.")
    if "deprecate" in fields and (term.status != "deprecated" or replacement not in ("", term.replaced_by)):
        return "deprecate"
    if not _compute_changed_values(fields, term) and not (
        term.status == "unconfirmed" and "definition" in fields
    ):
        state = "is already deprecated" if "deprecate" in fields else "already says this"
        raise DocuratorError("NO_CHANGE", f"{term.name} {state}.", "Nothing needs proposing.")
    return "change"


def draft_change(snapshot: ProjectSnapshot, fields: Fields) -> Change:
    fields = _normalize_fields(fields)
    term = _find_target_term(snapshot, fields)
    if (
        term
        and fields["name"].startswith("term:")
        and normalize_name(fields["name"]) != normalize_name(term.name)
    ):
        fields |= {"name": term.name, "id": term.id}
    action = _resolve_action(snapshot, fields, term)
    return Change(
        "term", action, term.name if term else fields["name"], fields, describe_term(term) if term else ""
    )


def find_target(snapshot: ProjectSnapshot, change: Change) -> str:
    if term := _find_target_term(snapshot, _normalize_fields(change.fields), change.base):
        return term.path
    paths = snapshot.list_paths("glossary") or [f"{snapshot.get_document_directory()}/glossary.md"]
    section = change.fields.get("section")
    terms = list_terms(snapshot) if section and len(paths) > 1 else ()
    return next((term.path for term in terms if section in (term.section, term.path)), paths[0])


def get_comparable_text(change: Change) -> list[str]:
    return [change.fields.get("definition", "")]


def index_existing_text(snapshot: ProjectSnapshot, change: Change) -> PassageIndex:
    return snapshot.memoize(
        "term passages",
        lambda: PassageIndex(
            Passage(term.definition, f"the definition of {term.name}", term.name)
            for term in list_terms(snapshot)
            if term.status != "deprecated"
        ),
    )


def find_conflict(snapshot: ProjectSnapshot, change: Change) -> tuple[str, str] | None:
    term = _find_target_term(snapshot, _normalize_fields(change.fields), change.base)
    current_text = describe_term(term) if term else ""
    return (
        None
        if collapse_whitespace(current_text) == collapse_whitespace(change.base)
        else (change.base, current_text)
    )


def list_warnings(snapshot: ProjectSnapshot, change: Change) -> list[str]:
    fields = _normalize_fields(change.fields)
    return name_warnings.list_term_warnings(
        snapshot, fields, _find_target_term(snapshot, fields, change.base)
    )


def build_plan(snapshot: ProjectSnapshot, change: Change) -> Plan:
    fields = _normalize_fields(change.fields)
    term = _find_target_term(snapshot, fields, change.base)
    action, values = _resolve_action(snapshot, fields, term), _compute_changed_values(fields, term)
    if term is None:
        return plan_builder.plan_new_term(snapshot, fields["name"], values, fields.get("section", ""))
    editor = plan_builder.load_editor(snapshot, term.path)
    entry = editor.find_entry(term)
    name = fields.get("rename_to", "")
    if action == "deprecate":
        edit_result = editor.deprecate_term(entry, values, fields.get("replaced_by", ""))
    elif action == "revive":
        edit_result = editor.revive_term(entry, values)
    elif action == "rename" and normalize_name(name) != normalize_name(term.name):
        if editor.glossary.is_term_file:
            return plan_builder.plan_term_file_rename(editor, entry, values, name)
        edit_result = editor.rename_term(entry, values, name)
    else:
        edit_result = editor.update_term(entry, values, name if action == "rename" else "")
    return plan_builder.build_edit_plan(snapshot, term.path, editor.document.data, edit_result)


def list_sections(snapshot: ProjectSnapshot) -> list[str]:
    """Return the valid values of the `section` field.

    These are the titles of sections that contain terms, and the path of each glossary without such sections.
    """
    section_names: list[str] = []
    for path, glossary in load_glossaries(snapshot).items():
        titles = [term.section for term, _ in glossary.entries if term.section]
        section_names += titles or [path] * glossary.accepts_terms
    return list(dict.fromkeys(section_names))


def plan_new_glossary(snapshot: ProjectSnapshot, is_chinese: bool = False) -> Plan:
    """Plan an empty glossary and its page if the project has none. The caller adds it to the docs index."""
    return plan_builder.plan_empty_glossary(snapshot, is_chinese)
