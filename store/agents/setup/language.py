"""Choose the language of the documents that `init` creates."""

import re
from contextlib import suppress

from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.retrieval.tokenizer import strip_code
from docurator.store.sources.glossary.keywords import is_chinese

_MAX_FILES_PER_KIND, _MAX_CHARACTERS_PER_FILE = 10, 20_000
_NON_PROSE_PATTERN = r"(?s)<!-- docurator:begin.*?docurator:end -->|<[^<>]*>|\]\([^()]*\)|\A---.*?\n---"


def is_chinese_project(project: Project) -> bool:
    """Return whether the project's memory, or without any its README, is mostly Chinese prose."""
    kinds = ("rules", "glossary", "board", "protocol", "record", "decision_log")
    paths = [path for kind in kinds for path in project.list_paths(kind)[:_MAX_FILES_PER_KIND]]
    return is_chinese(_read_prose(project, paths).strip() or _read_prose(project, ["README.md"]))


def _read_prose(project: Project, paths: list[str]) -> str:
    texts = []
    for path in paths:
        with suppress(DocuratorError):  # `check` reports an unreadable file.
            text = project.read_text(path)[:_MAX_CHARACTERS_PER_FILE]
            texts.append(strip_code(re.sub(_NON_PROSE_PATTERN, "", text)))
    return "\n".join(texts)
