"""The built-in rules, each with its stable id, default severity and description."""

from docurator.store.checks import (
    documents,
    duplicates,
    entry_rules,
    handoff,
    host_loading,
    instructions,
    links,
    plans,
    protocol,
    terminology,
)
from docurator.store.checks.custom_rules import build_custom_rules, validate_severity
from docurator.store.checks.finding import ERROR, WARNING, Rule
from docurator.store.core.text import suggest_close_match
from docurator.store.workspace.settings import Settings, make_settings_error

GENERAL_RULES = (
    Rule("dead-link", ERROR, "A link or image points at a missing file.", links.check_dead_links),
    Rule("dead-anchor", ERROR, "A link names a missing heading or anchor.", links.check_dead_anchors),
    Rule("unknown-page", WARNING, "No file gives the site address in a link.", links.check_unknown_pages),
    Rule(
        "undefined-reference",
        WARNING,
        "A reference link has no definition.",
        links.check_undefined_references,
    ),
    Rule(
        "conflict-markers", ERROR, "A merge conflict is left in a document.", documents.check_conflict_markers
    ),
    Rule("bad-date", ERROR, "A date is impossible, such as 30 February.", documents.check_invalid_dates),
    Rule("future-date", ERROR, "A record of the past is dated after tomorrow.", documents.check_future_dates),
    Rule(
        "credential",
        ERROR,
        "A document contains a likely credential.",
        documents.check_credentials,
    ),
    Rule(
        "unreadable",
        ERROR,
        "A document is too large, not UTF-8 or not readable.",
        documents.check_unreadable_documents,
    ),
    Rule(
        "not-understood",
        WARNING,
        "A memory file, or a part of it, could not be read.",
        entry_rules.check_parse_diagnostics,
    ),
    Rule("duplicate-term", ERROR, "A glossary defines a term twice.", duplicates.check_duplicate_terms),
    Rule(
        "conflicting-term",
        WARNING,
        "Two glossaries of one scope define a term differently.",
        entry_rules.check_conflicting_terms,
    ),
    Rule("empty-definition", ERROR, "A term has no definition.", entry_rules.check_empty_definitions),
    Rule(
        "unknown-replacement",
        WARNING,
        "A term is replaced by one that is not defined.",
        entry_rules.check_dangling_replacements,
    ),
    Rule(
        "deprecated-term",
        ERROR,
        "Newly added prose uses a deprecated term.",
        terminology.check_deprecated_terms,
    ),
    Rule("page-out-of-step", ERROR, "A glossary and its HTML page differ.", entry_rules.check_outdated_pages),
    Rule(
        "duplicate-decision",
        ERROR,
        "Two decisions have the same number.",
        duplicates.check_duplicate_decisions,
    ),
    Rule(
        "dangling-supersession",
        ERROR,
        "What supersedes, or is superseded, does not exist.",
        entry_rules.check_dangling_supersession,
    ),
    Rule(
        "board-cites-superseded",
        ERROR,
        "The board cites a decision that no longer holds.",
        entry_rules.check_inactive_citations,
    ),
    Rule(
        "intent-graph",
        ERROR,
        "An object in .intent/ is invalid, or a link is one-sided.",
        entry_rules.check_intent_graph,
    ),
    Rule(
        "broken-instruction",
        ERROR,
        "An instruction names a path, symbol, task, tool or version that history contradicts.",
        instructions.check_broken_instructions,
    ),
    Rule(
        "drifted-instruction",
        WARNING,
        "An instruction names something absent, or uses something that changed after its date.",
        instructions.check_drifted_instructions,
    ),
    Rule(
        "truncated-instructions",
        WARNING,
        "A host in use drops the text past its size limit.",
        host_loading.check_truncated_files,
    ),
    Rule(
        "unloaded-instructions",
        WARNING,
        "A host in use skips a rules file: it is hidden, misnamed or imported too deeply.",
        host_loading.check_unloaded_files,
    ),
    Rule(
        "unloadable-skill",
        WARNING,
        "A host in use finds a skill but cannot load it.",
        host_loading.check_unloadable_skills,
    ),
)
PROTOCOL_RULES = (
    Rule("core-file", ERROR, "The board or the index is missing.", protocol.check_core_files),
    Rule(
        "pointer",
        ERROR,
        "AGENTS.md is missing, or it or CLAUDE.md does not point to the protocol.",
        protocol.check_pointer_files,
    ),
    Rule(
        "not-indexed",
        ERROR,
        "The index has no link to a document in its directory.",
        protocol.check_unindexed_documents,
    ),
    Rule(
        "front-matter", ERROR, "Front matter is missing, invalid or incomplete.", protocol.check_front_matter
    ),
    Rule("status", ERROR, "A status is unknown, or lacks its reason or successor.", protocol.check_statuses),
    Rule("duplicate-id", ERROR, "Two documents have the same id.", protocol.check_duplicate_ids),
    Rule(
        "placeholder",
        ERROR,
        "A template's placeholder is left in a core or pointer file.",
        protocol.check_placeholders,
    ),
    Rule("plans-in-progress", ERROR, "More than one plan is in progress.", plans.check_single_active_plan),
    Rule("plan-and-board", ERROR, "A plan and the board disagree.", plans.check_board_statuses),
    Rule(
        "plan-dependency",
        ERROR,
        "A plan depends on one that does not exist.",
        plans.check_dangling_dependencies,
    ),
    Rule("done-open-box", ERROR, "A plan is done, but has an unchecked box.", plans.check_unchecked_boxes),
    Rule("done-no-command", ERROR, "A plan is done, but records no command.", plans.check_recorded_commands),
    Rule(
        "missing-handoff",
        ERROR,
        "Documents changed with no new log line or snap.",
        handoff.check_missing_handoff,
    ),
    Rule(
        "board-behind",
        ERROR,
        "The board is more than a week behind the newest work.",
        handoff.check_board_lag,
    ),
)
RULES = (*GENERAL_RULES, *PROTOCOL_RULES)


def build_configured_rules(settings: Settings) -> list[Rule]:
    """Return the built-in rules, then the custom rules, with the severities from `settings`."""
    rules, severities = [*RULES, *build_custom_rules(settings)], settings["check.severity"]
    rule_ids = [rule.id for rule in rules]
    for rule_id, severity in severities.items():
        if rule_id not in rule_ids:
            raise make_settings_error(
                f"`check.severity.{rule_id}` names no rule.", suggest_close_match(rule_id, rule_ids)
            )
        validate_severity(f"check.severity.{rule_id}", severity)
    return [rule._replace(severity=severities.get(rule.id, rule.severity)) for rule in rules]
