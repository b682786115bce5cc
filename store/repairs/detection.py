"""Recognize a change that consists only of repairs. It needs no local state, so it also works in CI."""

from collections.abc import Mapping

from docurator.store.claims import resolve_texts
from docurator.store.claims.documents import list_instruction_scopes
from docurator.store.claims.token_edits import get_token_span, list_repairable, replace_spans
from docurator.store.markdown.source import Source
from docurator.store.project import Project


def apply_known_repairs(project: Project, texts: Mapping[str, str]) -> dict[str, str]:
    """Return `texts`, versions of files by path, with every known replacement of a stale token applied."""
    if not texts:
        return {}
    scopes = {
        path: scope._replace(line_ranges=())
        for path, scope in list_instruction_scopes(project).items()
        if path in texts and "\0" not in texts[path]
    }
    if not scopes:
        return dict(texts)
    contents = {path: texts[path].encode() for path in scopes}
    results = list_repairable(resolve_texts(project, contents, is_draft=True, scopes=scopes).results)
    return dict(texts) | {
        path: replace_spans(
            Source(path, data), (get_token_span(result) for result in results if result.claim.path == path)
        ).decode()
        for path, data in contents.items()
    }
