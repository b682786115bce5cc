"""Project-defined rules from the `check.patterns` and `check.commands` settings."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from docurator.store.checks.context import CheckContext, RuleSkipped
from docurator.store.checks.finding import ERROR, OFF, WARNING, Finding, Rule
from docurator.store.core.credentials import mask_credentials
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import truncate_text
from docurator.store.project import Project
from docurator.store.workspace.location import SETTINGS_FILE
from docurator.store.workspace.project_files import compile_path_matcher
from docurator.store.workspace.settings import Settings, make_settings_error
lazy from docurator.store.freshness import allowlist, runner

RULE_ID_PREFIX = "local/"
_SHARED_KEYS = ("message", "fix", "severity")
_ALLOWED_KEYS = {
    "patterns": ("forbid", "require", "paths", *_SHARED_KEYS),
    "commands": ("run", *_SHARED_KEYS),
}
_DIAGNOSTIC_LINE = re.compile(r"(?m)^([^:\n]{1,300}):(\d{1,9})(?::\d+)?: ?(.+)$")


def validate_severity(key: str, value: object) -> None:
    if value not in (ERROR, WARNING, OFF):
        raise make_settings_error(f"`{key}` must be one of {ERROR}, {WARNING}, {OFF}, not {value!r}.")


def _validate_rule_table(group: str, name: str, table: Any) -> dict[str, Any]:
    key = f"check.{group}.{name}"
    if not isinstance(table, dict):
        raise make_settings_error(f"`{key}` must be a table.", f"Write it under a line [{key}].")
    for field, value in table.items():
        if field not in _ALLOWED_KEYS[group]:
            raise make_settings_error(
                f"there is no setting `{key}.{field}`.", f"Use {', '.join(_ALLOWED_KEYS[group])}."
            )
        texts = value if field == "paths" and isinstance(value, list) else [value]
        if not texts or not all(isinstance(text, str) and text.strip() for text in texts):
            raise make_settings_error(
                f"`{key}.{field}` must be "
                f"{'a list of non-empty strings' if field == 'paths' else 'a non-empty string'}."
            )
    validate_severity(f"{key}.severity", table.get("severity", ERROR))
    if sum(field in table for field in ("forbid", "require", "run")) != 1:
        raise make_settings_error(
            f"`{key}` needs {'`run`' if group == 'commands' else 'either `forbid` or `require`'}."
        )
    for field in {"forbid", "require"}.intersection(table):
        try:
            re.compile(table[field])
        except (re.error, RecursionError, OverflowError) as error:
            raise make_settings_error(f"`{key}.{field}` is not a regular expression: {error}.") from None
    return table


def build_custom_rules(settings: Settings) -> list[Rule]:
    if duplicate_names := sorted(settings["check.patterns"].keys() & settings["check.commands"].keys()):
        raise make_settings_error(
            f"`check.patterns.{duplicate_names[0]}` and `check.commands.{duplicate_names[0]}` share a name."
        )
    return [
        Rule(
            RULE_ID_PREFIX + name,
            table.get("severity", ERROR),
            table.get("message", ""),
            partial(run_rule, name, table),
        )
        for group, run_rule in (("patterns", _run_pattern_rule), ("commands", _run_command_rule))
        for name, raw_table in settings[f"check.{group}"].items()
        for table in [_validate_rule_table(group, name, raw_table)]
    ]


def list_unallowed_commands(project: Project) -> list[str]:
    """Return the commands that a check would skip because the user has not allowed them."""
    settings = project.settings
    if not settings["check.commands"]:
        return []
    tables = {
        name: _validate_rule_table("commands", name, table)
        for name, table in settings["check.commands"].items()
    }
    return [
        table["run"]
        for name, table in tables.items()
        if settings["check.severity"].get(RULE_ID_PREFIX + name, table.get("severity")) != OFF
        and not allowlist.is_allowed(project.location, table["run"])
    ]


def _run_pattern_rule(name: str, table: dict[str, Any], context: CheckContext) -> Iterator[Finding]:
    """Yield the findings of a pattern rule. Matched text is never printed, as it may be confidential."""
    pattern_source = table.get("forbid") or table["require"]
    pattern, project = re.compile(pattern_source, re.MULTILINE), context.project
    paths = list(context.maintained_documents)
    if path_patterns := table.get("paths"):
        matches_path = compile_path_matcher(
            f"check.patterns.{name}.paths",
            [path_patterns] if isinstance(path_patterns, str) else path_patterns,
        )
        paths = [path for path in context.files.paths if matches_path(path) and not context.is_excluded(path)]

    def find_matching_lines(path: str, data: bytes) -> list[int]:
        text, line, offset, line_numbers = project.read_text(path), 1, 0, []
        for match in pattern.finditer(text):
            line, offset = line + text.count("\n", offset, match.start()), match.start()
            line_numbers.append(line)
        return sorted(set(line_numbers))

    def skip_unreadable_file(path: str, error: DocuratorError) -> list[int]:
        return []

    namespace = f"check.pattern {name} {pattern_source}"
    for path, lines in project.cache.parse_files(
        namespace, paths, project.read_bytes, find_matching_lines, skip_unreadable_file
    ).items():
        if "forbid" in table:
            message, fix = f"This line matches the forbidden pattern {pattern_source}", "Reword or remove it."
        else:
            message, fix = f"No line matches the required pattern {pattern_source}", "Add such a line."
            lines = [] if lines else [1]
        for line in lines:
            yield Finding(path, line, table.get("message", message), table.get("fix", fix))


def _run_command_rule(name: str, table: dict[str, Any], context: CheckContext) -> Iterator[Finding]:
    """Yield a finding per `path:line: message` line of a failing command, or one if it prints none."""
    project, command = context.project, table["run"]
    if project.commit_id:
        raise RuleSkipped("a local command needs a checkout.")
    if not context.allow_commands and command in list_unallowed_commands(project):
        raise RuleSkipped(
            f"`{command}` has not been allowed. Run `docurator check` in a terminal, or pass --run."
        )
    timeout_seconds = project.settings["gate_seconds"]
    result = runner.run_command(
        command, project.root, timeout_seconds, variables={"BASE_REF": context.base.commit}
    )
    if result.status == 0:
        return
    output = mask_credentials(result.output)
    fix = table.get("fix", f"Run `{command}` to see more.")
    findings = [
        Finding(path, max(int(line), 1), truncate_text(message, 300), fix)
        for raw_path, line, message in _DIAGNOSTIC_LINE.findall(output)
        if context.files.find_path(path := project.make_relative_path(raw_path.strip().replace("\0", "")))
    ]
    yield from findings
    if result.timed_out or not findings:
        failure = (
            f"timed out after {timeout_seconds} seconds"
            if result.timed_out
            else f"exited with {result.status}"
        )
        output_tail = truncate_text(" ".join(output.strip().split("\n")[-3:]), 300)
        message = (
            f"{table.get('message', '')} `{command}` {failure}{': ' + output_tail if output_tail else '.'}"
        ).strip()
        lines = project.read_text(SETTINGS_FILE).split("\n")
        line = next(
            (line_number for line_number, text in enumerate(lines, 1) if f"commands.{name}" in text), 1
        )
        yield Finding(SETTINGS_FILE, line, message, fix, subject=command)
