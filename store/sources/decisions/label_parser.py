"""Classify field labels, and choose labels in the language of an existing entry."""

import re
from collections.abc import Iterable
from functools import lru_cache

from docurator.store.core.status import build_keyword_map, split_keywords
from docurator.store.core.text import normalize_name
from docurator.store.sources.decisions.keywords import LABELS

_ROLE_BY_LABEL = build_keyword_map(
    (role, language, keywords) for language, row in LABELS.items() for role, keywords in row.items()
)
_LABEL_DECORATION_PATTERN = re.compile(r"<!--.*|[(（].*|^[\W\d_]*(?=\w)")


@lru_cache(maxsize=1024)
def _lookup_label(label: str) -> tuple[str, str]:
    name = normalize_name(label[:80].replace("_", " ").replace("-", " ")).strip("*`: ")
    return _ROLE_BY_LABEL.get(name) or _ROLE_BY_LABEL.get(
        _LABEL_DECORATION_PATTERN.sub("", name).strip("*`:?. "), ("", "")
    )


def classify_label(label: str) -> str:
    """Return the role in `LABELS` of a label, heading or column header, or "" if it has none."""
    return _lookup_label(label)[0]


def detect_language(labels: Iterable[str], text: str) -> str:
    """Return the language of `labels`. If none is recognized, infer it from the script of `text`."""
    languages = [language for label in labels if (language := _lookup_label(label)[1])]
    scripts = {"ja": "[ぁ-ヿ]", "ko": "[가-힣]", "zh": "[一-鿿]", "ru": "[а-я]"}
    script_languages = (
        name for name, script in scripts.items() if len(re.findall(script, text)) * 3 > len(text)
    )
    return max(
        languages,
        key=lambda name: (name != "en", languages.count(name)),
        default=next(script_languages, "en"),
    )


def get_label(role: str, language: str) -> str:
    return split_keywords(LABELS[language][role])[0].capitalize()
