"""Recognize the configuration of static site generators."""

import re
from collections.abc import Callable, Iterable

GENERATOR_CONFIG = re.compile(
    r"(?:^|/)(?:\.v(?:ite|ue)press/.*|mkdocs[\w.-]*\.ya?ml|(?:zensical|book|hugo)\.toml|hugo\.ya?ml|conf\.py"
    r"|(?:docusaurus|astro|rspress|eleventy|source|theme)\.config\.\w+|_config\.yml|_quarto\.yml|_sidebar\.md"
    r"|\.gitbook\.yaml|\.eleventy\.js|(?:mint|docs|docfx)\.json)$"
)
GENERIC_CONFIG = re.compile(r"(?:^|/)(?:config|zola)\.(?:toml|ya?ml)$")
# Files of GitHub Pages, which needs no configuration, and of generators that `GENERATOR_CONFIG` omits.
_SITE_FILE = re.compile(r"/(?:CNAME|\.nojekyll|index\.(?:html|mdx|rst)|package\.json|Gemfile)$")
_NESTED_CONFIG = re.compile(r"/(?:source|src|en)/conf\.py$|/config/_default/")
# At the root, these generators read `docs/` unless their configuration names another directory.
_DEFAULTS_TO_DOCS = re.compile(r"mkdocs|zensical|docusaurus|rspress|\.v(?:ite|ue)press/|_config|\.gitbook")
_SOURCE_SETTING = re.compile(r"""(?m)^\s*(?:docs_dir|srcDir|source|root)\s*[:=]\s*["']?(?:\./)?([\w.-]+)""")
_DOCS_PATH = r"""(?m)(?:["']|[:=]\s+){prefix}docs(?:["'/]|\s*$)"""


def _is_docs_site_file(path: str) -> bool:
    """Return whether `path`, which is in `docs/`, shows that `docs/` is the project directory of a site."""
    name = path.removeprefix(path.partition("/")[0])
    return any(
        pattern.match(name) for pattern in (GENERATOR_CONFIG, GENERIC_CONFIG, _SITE_FILE, _NESTED_CONFIG)
    )


def _reads_docs_directory(config_path: str, read_text: Callable[[str], str]) -> bool:
    """Return whether `config_path`, which is outside `docs/`, makes its generator read `docs/`."""
    match = GENERATOR_CONFIG.search(config_path) or GENERIC_CONFIG.fullmatch(config_path)
    if not match or "/" in config_path[: match.start()]:
        return False
    text = read_text(config_path)
    if match.start():  # a sibling directory, such as `website/`
        return bool(re.search(_DOCS_PATH.format(prefix=r"(?:\.\./)+"), text))
    if _DEFAULTS_TO_DOCS.match(config_path):
        return all(name.lower() in ("docs", ".") for name in _SOURCE_SETTING.findall(text)[:1])
    is_generator = GENERATOR_CONFIG.match(config_path) or "contentdir" in text.lower()
    return bool(is_generator and re.search(_DOCS_PATH.format(prefix=r"(?:\./)?"), text))


def is_docs_published(paths: Iterable[str], read_text: Callable[[str], str]) -> bool:
    """Return whether the root's `docs/` belongs to a published site. `paths` are the project's files."""
    return any(
        _is_docs_site_file(path)
        if path.lower().startswith("docs/")
        else _reads_docs_directory(path, read_text)
        for path in paths
        if path.count("/") <= 3
    )
