"""Rules about links and anchors."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

lazy from rapidfuzz import fuzz, process

from docurator.store.checks.anchors import AnchorIndex
from docurator.store.checks.context import CheckContext, is_template
from docurator.store.checks.document_metadata import DocumentMetadata
from docurator.store.checks.finding import WARNING, Finding
from docurator.store.checks.renames import RenameResolver
from docurator.store.checks.static_sites import StaticSites, is_route
from docurator.store.claims import load_claim_report
from docurator.store.claims.ignored import is_ignored
from docurator.store.core.text import decode_percent, make_heading_id
from docurator.store.workspace.file_kinds import HOST_DIRECTORIES, MARKDOWN_EXTENSIONS

_PLACEHOLDER = re.compile(
    r"[{}<>$*…`]|\.\.\.|(?:^|/)path/to/|^/l4b-static/|\b(?:N{3,4}|X{3,4}|YYYY)\b"
    r"|^(?i:(?:\w+[-_])*(?:ur[li]|link)|(?:link|url)[-_](?:to[-_][\w-]+|here)|href|path|filename)$"
)

# mkdocstrings and rustdoc resolve a label such as `shop.Cart` or `crate::Cart` from the source code
_API_REFERENCE = re.compile(r"`?[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)+(?:\(\))?`?")
_REDIRECTION = re.compile(r"(?m)^ *(?:git|cat|curl|echo|printf|sed|jq) [^>\n]*> *(?:\./)?([\w./-]+)")
_PROMPT_KINDS = ("rules", "command", "subagent")


class ResolvedLink(NamedTuple):
    source: str
    line: int
    target: str  # as written in the document
    path: str  # `target` interpreted as a file path
    resolved_path: str | None  # the existing file or directory, if any
    on_site: bool
    is_example: bool

    @property
    def raw_path(self) -> str:
        return self.target.partition("#")[0].partition("?")[0]


def resolve_links(context: CheckContext) -> list[ResolvedLink]:
    """Return every checkable link of the parsed documents, with the path that it resolves to."""
    linked_documents = context.compute_once(_parse_linked_documents)
    return context.compute_once(_resolve_memory_links) + _resolve_all_links(context, linked_documents)


def load_linked_documents(context: CheckContext) -> dict[str, DocumentMetadata]:
    """Return `context.documents`, with the documents that the memory links to parsed as well."""
    return context.documents | context.compute_once(_parse_linked_documents)


def list_parsed_documents(context: CheckContext) -> dict[str, DocumentMetadata]:
    """Return the maintained documents whose metadata is complete."""
    documents = context.compute_once(load_linked_documents)
    return {path: documents[path] for path in context.maintained_documents if documents[path].is_parsed}


def _resolve_memory_links(context: CheckContext) -> list[ResolvedLink]:
    return _resolve_all_links(context, context.documents)


def _parse_linked_documents(context: CheckContext) -> dict[str, DocumentMetadata]:
    links = context.compute_once(_resolve_memory_links)
    return _parse_link_targets(context, "linked", context.documents, links)


def _parse_link_targets(
    context: CheckContext, group: str, documents: dict[str, DocumentMetadata], links: Iterable[ResolvedLink]
) -> dict[str, DocumentMetadata]:
    """Return the complete metadata of those `documents` that `links` lead to and that were only scanned."""
    paths = {link.resolved_path or "" for link in links} & documents.keys()
    return context.parse_documents(group, (path for path in paths if not documents[path].is_parsed))


def _resolve_all_links(context: CheckContext, documents: dict[str, DocumentMetadata]) -> list[ResolvedLink]:
    return [
        link
        for source, metadata in documents.items()
        if metadata.links and context.is_maintained(source) and not is_template(source)
        for link in _resolve_document_links(context, source, metadata)
    ]


def _resolve_document_links(
    context: CheckContext, source: str, metadata: DocumentMetadata
) -> list[ResolvedLink]:
    on_site = context.compute_once(StaticSites).contains_path(source)
    links = metadata.links if on_site or not metadata.has_template_logic else ()
    example_links = set(metadata.example_links)
    return [
        ResolvedLink(
            source,
            line,
            target,
            *_resolve_target(context, source, target, on_site),
            on_site,
            (line, target) in example_links,
        )
        for line, target in links
    ]


def _resolve_target(context: CheckContext, source: str, target: str, on_site: bool) -> tuple[str, str | None]:
    """Return `target` as a file path, and the existing file or directory that it leads to."""
    files, sites = context.files, context.compute_once(StaticSites)
    name = decode_percent(target.partition("#")[0].partition("?")[0])
    if not name:
        return source, source
    path = posixpath.normpath(
        files.resolve_root_link(name) if name[0] == "/" else posixpath.join(posixpath.dirname(source), name)
    )
    resolved_path = files.find_path(path)
    if on_site and resolved_path not in context.documents:
        pages = (source, *sites.including_pages.get(source, ()))
        resolved_path = next(filter(None, (sites.resolve_link(page, name) for page in pages)), resolved_path)
    return path, resolved_path or sites.resolve_wiki_link(source, name) or _resolve_prompt_link(
        context, source, name
    )


def _resolve_prompt_link(context: CheckContext, source: str, name: str) -> str | None:
    """A host pastes a file from its own directory into the prompt, where paths start at the package root."""
    directories = source.split("/")[:-1]
    depth = next((index for index, part in enumerate(directories) if part in HOST_DIRECTORIES), None)
    if depth is None or name.startswith(("/", "../")) or context.kinds.get(source) not in _PROMPT_KINDS:
        return None
    return context.files.find_path(posixpath.normpath(posixpath.join(*directories[:depth], name)))


def list_unresolved_links(context: CheckContext) -> list[ResolvedLink]:
    files = context.files
    links = [
        link
        for link in context.compute_once(resolve_links)
        if link.resolved_path is None
        and not (_PLACEHOLDER.search(decode_percent(link.target)) or files.is_outside_checkout(link.path))
        and not files.is_symlink(link.source)
    ]
    ignored_paths = files.find_ignored_paths({link.path for link in links})
    return [link for link in links if link.path not in ignored_paths]


def _is_possible_route(link: ResolvedLink) -> bool:
    """Return whether a server may serve `link` without a file, as a redirect or a generated page."""
    is_root_relative = link.target.startswith("/")
    if link.on_site and is_root_relative:
        return not link.path.endswith(MARKDOWN_EXTENSIONS)
    return (link.on_site or is_root_relative) and is_route(link.raw_path)


def _find_redirection_targets(context: CheckContext, source: str) -> set[str]:
    """Return the paths that shell commands in the document `source` create with `>`."""
    return {*_REDIRECTION.findall(context.project.read_text(source))}


def check_dead_links(context: CheckContext) -> Iterator[Finding]:
    find_created_paths = cache(partial(_find_redirection_targets, context))
    for link in context.compute_once(list_unresolved_links):
        if _is_possible_route(link) or is_ignored(context.project, link.source, link.raw_path):
            continue
        if link.path in find_created_paths(link.source):
            continue
        fix, fix_arguments = "Correct the link or remove it.", tuple[str, ...]()
        if new_path := context.compute_once(RenameResolver).find_new_path(link.path):
            fix = f"Point it at {new_path}."
            # the site's root directory is unknown
            if not (link.on_site and link.target.startswith("/")):
                fix_arguments = (link.raw_path, new_path)
        message = f"The link to {link.target} is dead: there is no {link.path}."
        finding = Finding(
            link.source, link.line, message, fix, subject=link.target, fix_arguments=fix_arguments
        )
        if link.is_example and not new_path:
            finding = finding._replace(severity=WARNING)
        replacement = context.compute_once(_index_link_replacements).get((link.source, link.raw_path))
        yield finding._replace(stale=link.raw_path, replacement=replacement)


def _index_link_replacements(context: CheckContext) -> dict[tuple[str, str], str | None]:
    """Return the replacement for each stale link of an instruction, by its file and its target as written."""
    results = load_claim_report(context.project).list_stale()
    return {(r.claim.path, r.claim.token): r.replacement for r in results if r.claim.type == "link"}


def check_unknown_pages(context: CheckContext) -> Iterator[Finding]:
    for link in filter(_is_possible_route, context.compute_once(list_unresolved_links)):
        message = f"No file gives the address {link.raw_path}."
        yield Finding(
            link.source, link.line, message, "Correct it, unless the site generates or redirects it."
        )


def check_dead_anchors(context: CheckContext) -> Iterator[Finding]:
    anchors: dict[str, AnchorIndex] = {}
    links = [link for link in context.compute_once(resolve_links) if "#" in link.target]
    documents = context.compute_once(load_linked_documents)
    documents = documents | _parse_link_targets(context, "anchored", documents, links)
    skill_files = set(context.project.list_paths("skill_file"))
    for link in links:
        fragment, path = decode_percent(link.target.partition("#")[2]), link.resolved_path or ""
        metadata = documents.get(path)
        if not fragment or not metadata or metadata.read_error or _PLACEHOLDER.search(fragment):
            continue
        if link.source in skill_files and link.target.startswith("/") and is_route(link.raw_path):
            continue  # a route of the site that the text was copied from
        anchor_index = anchors.get(path) or anchors.setdefault(path, AnchorIndex(metadata))
        on_site = link.on_site or context.compute_once(StaticSites).contains_path(path)
        if (anchor_index.has_site_anchor if on_site else anchor_index.has_github_anchor)(
            fragment
        ) or context.files.is_symlink(link.source):
            continue
        if (
            metadata.includes
            or path in context.compute_once(StaticSites).including_pages
            or fragment in context.compute_once(StaticSites).labels
        ):
            continue
        file_description = "this file" if path == link.source else path
        problem, fix = "has no such heading or anchor", _suggest_anchor(fragment, anchor_index.names)
        if anchor_index.has_hidden_anchor(fragment):
            problem = "renders that heading as code, after an unbalanced fence"
            fix = "Close the code block before the heading, or make the outer of two nested fences longer."
        is_warning = link.is_example or _was_entry_retitled(context, path, fragment.lower(), anchor_index)
        yield Finding(
            link.source,
            link.line,
            f"The link to {link.target} is dead: {file_description} {problem}.",
            fix,
            severity=WARNING if is_warning else "",
            subject=link.target,
        )


def _suggest_anchor(fragment: str, names: list[str]) -> str:
    best_match = process.extractOne(fragment.lower(), names, scorer=fuzz.ratio, score_cutoff=70)
    return (
        f"Did you mean #{best_match[0]}?" if best_match else "Name one of its headings, or drop the # part."
    )


def _collect_term_anchors(context: CheckContext) -> set[tuple[str, str]]:
    terms = context.project.list_terms()
    return {
        (term.path, make_heading_id(name))
        for term in terms
        for name in (term.name, *term.aliases, *term.avoid)
    }


def _was_entry_retitled(context: CheckContext, path: str, fragment: str, anchor_index: AnchorIndex) -> bool:
    """Return whether `fragment` names a renamed or deprecated entry.

    Approving such a change may alter a heading, and must not fail the check.
    """
    return context.kinds.get(path) in ("glossary", "decision_log") and (
        (path, fragment) in context.compute_once(_collect_term_anchors)
        or any(name.startswith(fragment + "-") for name in anchor_index.names)
    )


def check_undefined_references(context: CheckContext) -> Iterator[Finding]:
    for path, metadata in context.compute_once(list_parsed_documents).items():
        if (
            metadata.undefined_references
            and not is_template(path)
            and not context.compute_once(StaticSites).contains_path(path)
        ):
            for line, label in metadata.undefined_references:
                if _API_REFERENCE.fullmatch(label):
                    continue
                message = f"The reference [{label}] is not defined, so the link shows as plain text."
                yield Finding(path, line, message, f"Add a line `[{label}]: TARGET`.")
