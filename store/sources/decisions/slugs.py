"""Derive slugs from titles, and parse record file names."""

import re
from typing import NamedTuple

from docurator.store.core.text import normalize_name

_DATE_PATTERN = r"20\d\d[-_]?(?:0[1-9]|1[0-2])[-_]?[0-3]\d"
_TEMPLATE_WORDS = {
    *("template", "modele", "modèle", "modelo", "plantilla", "vorlage"),
    *("шаблон", "模板", "템플릿"),
}
_PLACEHOLDERS = {"nnn", "nnnn", "xxx", "xxxx", "yyyymmdd"}
_GENERIC_WORDS = {"adr", "madr", "decision", "record"}
_AUXILIARY_PAGE_NAMES = (
    "readme",
    "index",
    "toc",
    "summary",
    "sidebar",
    "overview",
    "contributing",
    "agents",
    "claude",
)


class RecordFileName(NamedTuple):
    """A parsed file name: `ADR-0007-use-x` has prefix `ADR-`, number `0007`, separator `-`, words `use-x`."""

    prefix: str
    date: str  # source text of a date that replaces the number
    number: str
    separator: str
    words: str

    @property
    def series(self) -> str:
        """The uppercase prefix of the number, or "" if it only means "decision"."""
        name = self.prefix.rstrip("-_ ")
        return name.upper() if self.number and name.lower() not in _GENERIC_WORDS else ""


def make_slug(title: str, max_length: int = 60) -> str:
    """Return the words of `title`, in any script, lowercased and joined by hyphens.

    The result is truncated to `max_length` at a word boundary.
    """
    slug = "-".join(re.findall(r"[^\W_]+", normalize_name(title).replace("'", "").replace("’", "")))
    return slug if len(slug) <= max_length else slug[: max_length + 1].rpartition("-")[0] or slug[:max_length]


def get_record_stem(path: str) -> str:
    """Return `path` without its extension, or the directory of a record that has a numbered directory."""
    stem = path.rpartition(".")[0]
    directory, _, name = stem.rpartition("/")
    is_record_directory = name.lower() in ("readme", "index") and re.search(
        r"(?i)/(adr.?)?\d+[-_][^\W\d][^/]*$", directory
    )
    return directory if is_record_directory else stem


def parse_file_name(stem: str) -> RecordFileName:
    """Parse `stem`, a file name without directory and extension."""
    match = re.match(
        rf"([A-Za-z]{{1,8}}[-_ ]?)??(?:({_DATE_PATTERN})\d*|(\d{{1,6}}))(?:[a-z]?([-_. ]+)|$)(.*)", stem
    )
    if not match or (
        match[1] and match[3] and len(match[3]) < 3 and normalize_name(match[1])[:3] not in ("adr", "dec")
    ):
        return RecordFileName("", "", "", "", stem)
    return RecordFileName(*(part or "" for part in match.groups()))


def is_auxiliary_page(path: str) -> bool:
    """Return whether `path` is an index or another page that describes the records."""
    name = parse_file_name(get_record_stem(path).rpartition("/")[2])
    words = make_slug(name.words).removeprefix("adr-").partition("-")
    return (
        words[0] in _AUXILIARY_PAGE_NAMES and len(words[2]) <= 5 and not (name.number + name.date).strip("0")
    )


def is_template(path: str) -> bool:
    *directories, stem = get_record_stem(path).split("/")
    name = parse_file_name(stem)
    words = make_slug(name.words).split("-")
    if {"template", "templates", "_templates"}.intersection(directories[1:]):
        return True
    if (name.number + name.date).strip("0"):
        return bool(_TEMPLATE_WORDS.intersection(words)) and set(words) <= _TEMPLATE_WORDS | _GENERIC_WORDS
    return bool(_TEMPLATE_WORDS.intersection(words) or _PLACEHOLDERS.intersection(words[:2]))


def split_decision_id(decision_id: str) -> tuple[str, str]:
    """Return the series and number of `decision_id`: `D-007` gives `D-` and `007`."""
    base_id = decision_id.partition("@")[0]
    series = base_id.rstrip("0123456789")
    return series, base_id[len(series) :]
