"""Documents that a static site generator publishes. Their links are routes, not always file paths."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from docurator.store.checks.context import CheckContext
from docurator.store.core.text import normalize_nfc
from docurator.store.workspace.file_kinds import DOC_DIRECTORIES, MARKDOWN_EXTENSIONS
from docurator.store.workspace.site_generators import GENERATOR_CONFIG, GENERIC_CONFIG

_WIKI_PAGES = ("Home.md", "_Sidebar.md", "_Footer.md")
_WIKI_DIRECTORY = re.compile(r"(?:^|[/.])wiki(?=/)")
_CONTENT_DIRECTORIES = (
    *DOC_DIRECTORIES,
    "content",
    "pages",
    "blog",
    "_posts",
    "guide",
    "versioned_docs",
    "i18n",
)
_SITE_DIRECTORIES = ("website", "site", "www")
_ORDER_PREFIX = re.compile(r"(?<![^/])\d+[-_.](?=\D)")
_POST_DATE = re.compile(r"/(\d{4})-(\d\d)-(\d\d)-")
_PAGE_SUFFIX = re.compile(r"(?:(?:^|/)(?:_?index|readme))?(?:\.(?:mdx?|markdown|html))?$")
_MIN_ROUTE_LINKS = _MIN_GENERATED_PAGES = 3


def is_route(path: str) -> bool:
    """Return whether the link `path` may be a page route: it has no file extension, or `.html`."""
    return not re.search(r"\.(?!html?$)[A-Za-z]\w{0,7}$", path)


def _normalize_route(path: str) -> str:
    return _ORDER_PREFIX.sub("", _PAGE_SUFFIX.sub("", normalize_nfc(path).lower().rstrip("/"), 1))


def _iter_parent_directories(path: str) -> Iterator[str]:
    """Yield the parent directories of `path`, from the nearest to the root ("")."""
    while path:
        path = posixpath.dirname(path)
        yield path


class StaticSites:
    def __init__(self, context: CheckContext) -> None:
        self._context = context

    def contains_path(self, path: str) -> bool:
        return path.endswith(".mdx") or path.startswith(self._directories)

    @cached_property
    def _directories(self) -> tuple[str, ...]:
        """Directories at a generator's config file, and those with enough route links or directives."""
        directories: set[str] = set()
        for path in self._context.files.paths:
            if match := GENERATOR_CONFIG.search(path) or self._match_generic_config(path):
                directory = path[: match.start()]
                parent, name = posixpath.split(directory)
                directories.update(
                    [directory]
                    if directory
                    else (*_CONTENT_DIRECTORIES, *["src"] * path.endswith("book.toml"))
                )
                if name in _SITE_DIRECTORIES:
                    directories.update(posixpath.join(parent, docs) for docs in DOC_DIRECTORIES)
        generated_page_counts = Counter(
            path.partition("/")[0]
            for path, metadata in self._context.maintained_documents.items()
            if metadata.has_generated_content
        )
        directories.update(
            name for name in DOC_DIRECTORIES if generated_page_counts[name] >= _MIN_GENERATED_PAGES
        )
        route_link_counts = Counter(
            path.partition("/")[0]
            for path, metadata in self._context.maintained_documents.items()
            for target in metadata.route_links
            if "/" in path and self._is_route_link(path, target)
        )
        directories.update(
            directory for directory, count in route_link_counts.items() if count >= _MIN_ROUTE_LINKS
        )
        return tuple(directory + "/" for directory in sorted(directories))

    def _match_generic_config(self, path: str) -> re.Match[str] | None:
        """Zola and Hugo name their configuration `config.toml`, and keep the pages in `content/`."""
        match = GENERIC_CONFIG.search(path)
        return (
            match
            if match and self._context.files.find_path(posixpath.join(posixpath.dirname(path), "content"))
            else None
        )

    def resolve_wiki_link(self, source: str, name: str) -> str | None:
        """Return the page `name` of the wiki that contains `source`. A wiki omits directory and extension."""
        directory = next(
            (path for path in _iter_parent_directories(source) if path in self._wiki_directories), None
        )
        if directory is None:
            return None
        paths = self._context.files.find_by_name(posixpath.basename(name).replace(" ", "-") + ".md")
        return next((path for path in paths if not directory or path.startswith(directory + "/")), None)

    @cached_property
    def _wiki_directories(self) -> set[str]:
        """Directories with the special pages of a GitHub wiki, or named `wiki`."""
        files = self._context.files
        pages = (path for name in _WIKI_PAGES for path in files.find_by_name(name) if path.endswith(name))
        return {*map(posixpath.dirname, pages)} | {
            path[: match.end()] for path in self._context.documents if (match := _WIKI_DIRECTORY.search(path))
        }

    def _is_route_link(self, source: str, link: str) -> bool:
        file = posixpath.normpath(posixpath.join(posixpath.dirname(source), link)).lstrip("/")
        return bool(
            link
            and is_route(link)
            and not self._context.files.find_path(file)
            and self._resolve_from_roots(source, link, ())
        )

    @cached_property
    def _pages_by_route(self) -> dict[str, str]:
        pages = {_normalize_route(path): path for path in self._context.documents}
        for path, metadata in self._context.documents.items():
            pages.setdefault(_normalize_route(_POST_DATE.sub(r"/\1/\2/\3/", path)), path)
            for key in ("id", "slug", "permalink", "url") if metadata.front_matter else ():
                if name := metadata.get_field(key)[0]:
                    base_directory = (
                        path.partition("/")[0] if name.startswith("/") else posixpath.dirname(path)
                    )
                    pages.setdefault(_normalize_route(posixpath.join(base_directory, name.lstrip("/"))), path)
        return pages

    @cached_property
    def labels(self) -> dict[str, str]:
        return {
            label: path
            for path, metadata in self._context.maintained_documents.items()
            for label in metadata.labels
        }

    @cached_property
    def including_pages(self) -> dict[str, list[str]]:
        """The pages that include each partial document. The partial's links resolve from those pages."""
        pages_by_partial: dict[str, list[str]] = {}
        for path, metadata in self._context.maintained_documents.items():
            for name in metadata.includes:
                suffix = "/" + posixpath.normpath("/" + name).lstrip("/")
                for partial_path in self._context.files.find_by_name(posixpath.basename(name)):
                    if f"/{partial_path}".endswith(suffix) and self.contains_path(partial_path):
                        pages_by_partial.setdefault(partial_path, []).append(path)
        return pages_by_partial

    def resolve_link(self, source: str, link: str) -> str | None:
        """Return the file that `link` resolves to, relative to the route of `source` or the site root."""
        return self._resolve_from_roots(source, link, self._directories)

    def _resolve_from_roots(self, source: str, link: str, roots: tuple[str, ...]) -> str | None:
        files = self._context.files
        if link.startswith(("/", "@site/", "~/", "@/")):
            parts = link.split("/")[1:]
            # The site may be served below a prefix, such as /docs/ or /en/latest/.
            suffixes = ["/".join(parts[skip:]) for skip in range(max(min(len(parts) - 1, 2), 0) + 1)]
            base_directories = [*_iter_parent_directories(source), *roots]
            candidate_paths = [
                posixpath.join(base_directory, suffix)
                for suffix in suffixes
                for base_directory in base_directories
                if suffix or suffix == suffixes[0]
            ]
            candidate_paths += [
                path for path in files.find_by_name(parts[-1]) if path.endswith("/" + "/".join(parts))
            ]
        else:
            base_directories = [posixpath.dirname(source), posixpath.splitext(source)[0]]
            if link.endswith(MARKDOWN_EXTENSIONS) and not link.startswith("."):
                base_directories += list(_iter_parent_directories(source))[1:-1]
            candidate_paths = [posixpath.join(base_directory, link) for base_directory in base_directories]
        for path in map(posixpath.normpath, candidate_paths):
            if resolved_path := (
                is_route(link) and self._pages_by_route.get(_normalize_route(path))
            ) or files.find_path(path):
                return resolved_path
        return self.labels.get(link)
