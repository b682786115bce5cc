"""Fix content that would fail `check` in a proposed term or decision, before its diff is shown.

Credentials are masked, invalid dates are quoted as code, and links are rewritten or converted to plain text.
Content that the entry already had is not changed.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
lazy from urllib.parse import unquote

from docurator.store.core.changes import Change
from docurator.store.core.credentials import find_credentials, mask_credentials
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import make_heading_id
from docurator.store.project import Project
from docurator.store.review.operations import get_kind
from docurator.store.sources.date_escaping import escape_dates
from docurator.store.storage.cache import MISSING
from docurator.store.workspace.file_kinds import MARKDOWN_EXTENSIONS
lazy from docurator.store.markdown.document import parse_document, walk_blocks
lazy from docurator.store.markdown.inline import extract_plain_text
lazy from docurator.store.markdown.markup import HtmlExtractor, parse_tokens_with_spans
lazy from docurator.store.markdown.source import EXTERNAL_TARGET
lazy from docurator.store.sources.doc_index import make_link_target, resolve_link


def sanitize_change(
    project: Project, change: Change, get_target_path: Callable[[], str]
) -> tuple[Change, list[str]]:
    """Return `change` with credentials masked and links resolved against `get_target_path()`, plus
    warnings.
    """
    sanitizer = _Sanitizer(project, change.base, cache(get_target_path))
    texts = {
        key: sanitizer.sanitize_text(change.fields[key])
        for key in get_kind(change).sanitized_fields
        if key in change.fields
    }
    return change._replace(fields=change.fields | texts), list(dict.fromkeys(sanitizer.warnings))


def list_credential_warnings(text: str, base: str) -> list[str]:
    kinds = {credential.kind for credential in find_credentials(text, base)}
    return [f"It contains a possible credential ({kind})." for kind in sorted(kinds)]


class _Sanitizer:
    def __init__(self, project: Project, base: str, get_target_path: Callable[[], str]) -> None:
        self._project, self._base, self._get_target_path = project, base, get_target_path
        self.warnings: list[str] = []

    def sanitize_text(self, text: str) -> str:
        if warnings := list_credential_warnings(text, self._base):
            self.warnings += [f"{warning} It is masked when written." for warning in warnings]
            text = mask_credentials(text, self._base)
        if "](" in text or "href=" in text or "src=" in text:
            for token_type in ("image", "html_inline", "link_open"):  # a link can contain the other two
                text = self._fix_links(text, token_type)
        text, date_errors = escape_dates(text, self._base)
        self.warnings += [f"{date_error}. It is quoted as code." for date_error in date_errors]
        return text

    def _fix_links(self, text: str, token_type: str) -> str:
        for token in reversed(
            [token for token in parse_tokens_with_spans(text, {}) if token.type == token_type and token.meta]
        ):
            start, end = token.meta["span"]
            markup = text[start:end]
            html_links = HtmlExtractor(markup).links if token_type == "html_inline" else []
            target = (
                html_links[0][1]
                if html_links
                else str(token.attrs.get("href") or token.attrs.get("src") or "")
            )
            if not target or markup in self._base or EXTERNAL_TARGET.match(target):
                continue
            resolved_target = self._resolve_link(target)
            if resolved_target and target in markup:
                before, _, after = markup.rpartition(target)
                text = text[:start] + before + resolved_target + after + text[end:]
            elif resolved_target != target:
                self.warnings.append(f"Its link to {target} is broken. It is written as plain text.")
                link_text = "" if html_links else markup[markup.index("[") + 1 : markup.rindex("](")]
                plain_text = (
                    f"`{target}`" if link_text.strip("`") in ("", target) else f"{link_text} (`{target}`)"
                )
                text = text[:start] + plain_text + text[end:]
        return text

    def _resolve_link(self, target: str) -> str:
        """Return a valid link for `target`, or "" if it does not resolve.

        Agents write links relative to the project root, but Markdown resolves them against the containing
        file.
        """
        target_path, (name, separator, fragment) = self._get_target_path(), target.partition("#")
        for base_path in (target_path, ""):
            path = resolve_link(base_path, name.partition("?")[0]) if name else target_path
            if self._project.cache.get_fingerprints([path]) != [MISSING] and self._has_anchor(
                path, unquote(fragment)
            ):
                return (
                    target
                    if base_path and name[:1] != "/"
                    else make_link_target(path, target_path) + separator + fragment
                )
        return ""

    def _has_anchor(self, path: str, fragment: str) -> bool:
        if fragment and path.lower().endswith(MARKDOWN_EXTENSIONS):
            with suppress(DocuratorError):
                document = parse_document(path, self._project.read_bytes(path) or b"")
                headings = (
                    extract_plain_text(block.text)
                    for block in walk_blocks(document.blocks)
                    if block.kind == "heading"
                )
                return (
                    fragment.lower() in map(make_heading_id, headings)
                    or f'="{fragment}"' in document.get_text()
                )
        return True
