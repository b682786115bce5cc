"""Select the documents that `check` covers by default: those that an agent loads or is pointed to."""

import posixpath

from docurator.store.checks.context import CheckContext
from docurator.store.checks.links import resolve_links

# The other rules concern the memory itself, or apply to every document, as conflicts and credentials do.
_SCOPED_RULES = frozenset(
    (
        *("dead-link", "dead-anchor", "unknown-page", "undefined-reference", "bad-date", "future-date"),
        *("unreadable", "deprecated-term", "dangling-supersession"),
    )
)


def is_in_scope(context: CheckContext, rule_id: str, path: str) -> bool:
    """Return whether the rule `rule_id` applies to the file `path` in this run."""
    if context.include_all or rule_id not in _SCOPED_RULES or path not in context.documents:
        return True
    return path in context.compute_once(list_covered_documents)


def list_covered_documents(context: CheckContext) -> set[str]:
    """Return the memory, the documents that it links to, and those in the protocol's directory."""
    if context.include_all:
        return {path for path in context.documents if not context.is_sample(path)}
    protocol_path = context.get_first_path("protocol")
    # Without a protocol, docs/README.md is an ordinary table of contents.
    memory_paths = {path for path, kind in context.kinds.items() if kind != "index" or protocol_path}
    paths = memory_paths | {*context.project.list_paths("skill_file")}
    paths.update(
        link.resolved_path
        for link in context.compute_once(resolve_links)
        if link.resolved_path and link.source in memory_paths
    )
    if protocol_path:
        directory = posixpath.dirname(protocol_path)
        paths.update(
            path
            for path in context.documents
            if posixpath.dirname(path) == directory or path.startswith((directory or "docs") + "/")
        )
    return {path for path in paths if path in context.documents and not context.is_sample(path)}
