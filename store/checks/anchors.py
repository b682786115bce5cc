"""Determine which `#fragment` values are valid for a document."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from docurator.store.checks.document_metadata import DocumentMetadata
from docurator.store.core.text import make_heading_id, normalize_nfc

_BUILTIN_FRAGMENT = re.compile(
    r"|top|readme|l\d+(?:c\d+)?(?:-l\d+(?:c\d+)?)?|:~:.*|(?:user-content-)?fn(?:ref)?[-:].*"
)
_GENERATED_ID = re.compile(r"_\d+|id\d+")  # MkDocs and Sphinx ids for a heading without ASCII letters
_EXPLICIT_ID = re.compile(r"\{:? ?#([^\s{}]+)[^{}]*\}\s*$")
_ATTRIBUTES = re.compile(r"\{[^{}]*\}\s*$")


def _number_duplicates(names: Iterable[str], separator: str) -> list[str]:
    counts: Counter[str] = Counter()
    unique_names = []
    for name in names:
        unique_names.append(f"{name}{separator}{counts[name]}" if counts[name] else name)
        counts[name] += 1
    return unique_names


def _normalize_anchor(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).lower()))


class AnchorIndex:
    def __init__(self, metadata: DocumentMetadata) -> None:
        self._metadata = metadata
        self.names = [
            *_number_duplicates(map(make_heading_id, metadata.headings), "-"),
            *(normalize_nfc(x).lower() for x in metadata.ids),
            *(match[1].lower() for match in map(_EXPLICIT_ID.search, metadata.headings) if match),
        ]
        self._exact_names = set(self.names)
        self._normalized_names: set[str] | None = None

    def has_github_anchor(self, fragment: str) -> bool:
        name = normalize_nfc(fragment).lower()
        return not self._exact_names.isdisjoint((name, name.removeprefix("user-content-"))) or bool(
            _BUILTIN_FRAGMENT.fullmatch(name)
        )

    def has_hidden_anchor(self, fragment: str) -> bool:
        return normalize_nfc(fragment).lower() in map(make_heading_id, self._metadata.hidden_headings)

    def has_site_anchor(self, fragment: str) -> bool:
        """Return whether `fragment` is valid on a generated site.

        Generators differ in how they treat punctuation, so only letters and digits are compared.
        """
        metadata = self._metadata
        if (
            self.has_github_anchor(fragment)
            or metadata.has_generated_content
            or _GENERATED_ID.fullmatch(fragment)
        ):
            return True
        if self._normalized_names is None:
            texts = (*metadata.headings, *metadata.site_ids, *metadata.ids, metadata.get_field("title")[0])
            names = [_normalize_anchor(_ATTRIBUTES.sub("", text)) for text in texts]
            names += [_normalize_anchor(text.replace("&", "and")) for text in texts if "&" in text]
            self._normalized_names = {
                variant
                for name in _number_duplicates(names, "")
                for variant in (name, name.lstrip("0123456789"), name.encode("ascii", "ignore").decode())
            }
        return _normalize_anchor(fragment) in self._normalized_names
