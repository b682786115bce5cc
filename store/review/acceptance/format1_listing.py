"""Which files release 0.1.0 reviewed. The others were invisible to it, so an upgrade accepts them."""

import re

from docurator.store.project import Project
from docurator.store.workspace.file_kinds import SETTING_BY_KIND, normalize_path

_HOST = r"\.(?:claude|agents?|codex|cursor|gemini|github|opencode|windsurf)"
_MARKDOWN = r"\.(?:md|markdown|mdc|mdx)"
_RULE_OR_SKILL_PATH = (
    r"(?:\.claude/)?(?:(?:agents|agents\.override|claude|claude\.local|gemini)\.md|\.cursorrules)"
    rf"|{_HOST}/(?:rules/.*{_MARKDOWN}|copilot-instructions\.md)"
    rf"|(?:{_HOST}/|plugins/(?:.*/)?)?skills/.*(?:{_MARKDOWN}|\.(?:py|sh|bash|ps1|[mc]?js|ts|rb))"
)
_SEARCHED_PATH = (
    rf"[^/]*|(?:docs?|documentation|{_HOST}|adrs?|decisions|decision-records|decision-log|architecture-decisions"
    r"|architecture-decision-records|决策|决策记录|memory-bank|\.planning)/.*"
)


def was_reviewed_in_format1(project: Project, path: str) -> bool:
    configured_paths = (
        value for key in SETTING_BY_KIND.values() for value in project.settings[f"paths.{key}"]
    )
    if re.fullmatch(_RULE_OR_SKILL_PATH, path.lower()) or any(
        f"{path}/".startswith(f"{normalize_path(value)}/") for value in configured_paths
    ):
        return True
    documents = project.memoize(
        "format 1 documents",
        lambda: (
            {*project.list_paths("glossary", "record", "decision_log", "protocol", "board")}
            - {*project.list_paths("rules")}
        ),
    )
    return path in documents and bool(re.fullmatch(_SEARCHED_PATH, path.lower()))
