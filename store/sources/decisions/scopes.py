"""Parse the scope between a date and a title, such as `shop` in `2026-03-01 | shop | Use SQLite`."""

import re

from docurator.store.core.status import parse_status
from docurator.store.sources.decisions.entry import DecisionSource
from docurator.store.sources.decisions.slugs import make_slug
from docurator.store.sources.decisions.titles import Title

_SCOPE_PATTERN = re.compile(r"([\w./-]{1,30}) \| (?:([a-z\d./_-]{1,30}) \| )?(?=\S)")


def _has_pipe_separator(title: Title) -> bool:
    return bool(title.date_span and "|" in title.source[title.date_span[1] : title.start])


def escape_scope(template: Title, text: str) -> str:
    """Escape the title `text` so that no part of it parses as a scope in the format of `template`."""
    return (
        text.replace("|", "\\|", 1) if _has_pipe_separator(template) and _SCOPE_PATTERN.match(text) else text
    )


def _match_scopes(entry: DecisionSource) -> re.Match[str] | None:
    title = entry.title
    has_scope = _has_pipe_separator(title) and _SCOPE_PATTERN.match(title.source, title.start)
    match = _SCOPE_PATTERN.match(entry.decision.title) if has_scope else None
    return (
        None
        if not match or ((status_match := parse_status(match[1])) and status_match.is_only_word)
        else match
    )


def convert_scopes_to_tags(entries: list[DecisionSource]) -> list[DecisionSource]:
    """Move recurring scopes from titles to tags. Prefixes that rarely repeat stay in the titles."""
    matches = [_match_scopes(entry) for entry in entries]
    scope_names = [match[1].lower() for match in matches if match]
    if len(set(scope_names)) * 2 > len(scope_names):
        return entries

    def move_scopes_to_tags(entry: DecisionSource, match: re.Match[str]) -> DecisionSource:
        decision, title = entry.decision, match.string[match.end() :]
        tags = (*filter(None, match.groups()), *decision.tags)
        return entry._replace(
            decision=decision._replace(
                id=entry.title.id or make_slug(title) or decision.id, title=title, tags=tags
            )
        )

    return [
        move_scopes_to_tags(entry, match) if match else entry
        for entry, match in zip(entries, matches, strict=True)
    ]
