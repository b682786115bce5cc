"""Define and parse `docurator.toml`: every setting with its default and description."""

from typing import Any, NamedTuple
lazy import json
lazy import tomllib

from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import suggest_close_match
from docurator.store.workspace.location import SETTINGS_FILE

type Settings = dict[str, Any]


class Setting(NamedTuple):
    default: Any
    description: str
    choices: tuple[str, ...] = ()


_EDIT_POLICIES = ("hold", "review", "free")
SETTINGS = {
    "paths.glossary": Setting([], "Glossary files, or `FILE#section`. New terms go into the first."),
    "paths.decisions": Setting(
        [],
        "Directories of decision records, single-file logs, or `FILE#section`. New ones go into the first.",
    ),
    "paths.board": Setting([], "State board files, or `FILE#section`. Log lines go into the first."),
    "paths.plans": Setting([], "Directories of plans."),
    "paths.lessons": Setting([], "Directories of lessons."),
    "paths.skills": Setting([], "Directories of skills."),
    "paths.rules": Setting([], "Instruction files, or directories of them."),
    "paths.protocol": Setting([], "The protocol file."),
    "paths.index": Setting([], "The index of all documents."),
    "stale_after_days": Setting(90, "Days after which verified text counts as aging."),
    "gate_seconds": Setting(300, "Timeout of a gate or a local check command."),
    "brief_bytes": Setting(9000, "Size of the brief, in UTF-8 bytes."),
    "direct_edits.glossary": Setting(
        "hold", "What happens to an agent's direct edit of a glossary.", _EDIT_POLICIES
    ),
    "direct_edits.decisions": Setting("hold", "The same for decisions.", _EDIT_POLICIES),
    "direct_edits.rules": Setting("review", "The same for rules.", _EDIT_POLICIES),
    "direct_edits.skills": Setting("review", "The same for skills.", _EDIT_POLICIES),
    "direct_edits.board": Setting("free", "The same for the board.", _EDIT_POLICIES),
    "ignore": Setting({}, "Accepted stale claims: for each file, a table of token to reason."),
    "check.all": Setting(False, "Check every Markdown file, as `check --all` does."),
    "check.exclude": Setting([], "Documents that `check` skips, as `.gitignore` patterns."),
    "check.severity": Setting({}, "A table of rule id to `error`, `warning` or `off`."),
    "check.patterns": Setting({}, "Local rules that forbid or require a pattern, a table each."),
    "check.commands": Setting({}, "Local rules that run a command, a table each."),
}
DEFAULTS: Settings = {key: setting.default for key, setting in SETTINGS.items()}
_TYPE_DESCRIPTIONS = {
    bool: "true or false",
    list: "a list of strings",
    int: "a positive integer",
    str: "a string",
    dict: "a table",
}


def make_settings_error(message: str, fix: str = "", **details: object) -> DocuratorError:
    fix = fix or f"Correct {SETTINGS_FILE}."
    return DocuratorError("BAD_SETTINGS", f"{SETTINGS_FILE}: {message}", fix, **details)


def parse_settings(text: str) -> Settings:
    try:
        return DEFAULTS | _flatten_table(tomllib.loads(text), "")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise make_settings_error(f"{error}.", line=getattr(error, "lineno", 1)) from None


def _flatten_table(table: dict[str, Any], prefix: str) -> Settings:
    settings: Settings = {}
    for name, value in table.items():
        key = prefix + name
        if key in SETTINGS:
            settings[key] = _validate_value(key, value)
        elif isinstance(value, dict) and any(valid_key.startswith(key + ".") for valid_key in SETTINGS):
            settings |= _flatten_table(value, key + ".")
        else:
            valid_names = {*SETTINGS, *(valid_key.split(".")[0] for valid_key in SETTINGS)} - {key}
            raise make_settings_error(f"there is no setting `{key}`.", suggest_close_match(key, valid_names))
    return settings


def _validate_value(key: str, value: Any) -> Any:
    default, _, choices = SETTINGS[key]
    value = [value] if isinstance(default, list) and isinstance(value, str) else value
    if (
        type(value) is not type(default)
        or (type(value) is int and value < 1)
        or (isinstance(value, list) and not all(isinstance(item, str) for item in value))
    ):
        raise make_settings_error(f"`{key}` must be {_TYPE_DESCRIPTIONS[type(default)]}.")
    if choices and value not in choices:
        raise make_settings_error(f"`{key}` must be one of {', '.join(choices)}, not {value!r}.")
    if key == "ignore" and not all(
        isinstance(reasons, dict) and all(isinstance(reason, str) for reason in reasons.values())
        for reasons in value.values()
    ):
        fix = 'Quote the path and the token, as in `[ignore."AGENTS.md"]` and `"a.py" = "Generated in CI"`.'
        raise make_settings_error("`ignore` must map each path to a table of token to reason.", fix)
    if isinstance(value, dict):
        return json.loads(json.dumps(value, default=str))  # TOML dates cannot be marshalled
    return value
