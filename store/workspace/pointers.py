"""Read the files with which other tools record where a project keeps its decisions and glossaries."""

import posixpath
import re
from collections.abc import Callable
from typing import NamedTuple

POINTER_FILES = frozenset(
    (".adr-dir", ".log4brains.yml", ".log4brains.yaml", "CONTEXT-MAP.md", "config.yml", "backlog.config.yml")
)


class PointerTarget(NamedTuple):
    kind: str  # "record" for a directory of decision records, or "glossary" for a file
    path: str
    package: str


def _find_values(key: str, text: str) -> list[str]:
    """Return each scalar value of `key` in the YAML `text`. A hook cannot afford the YAML parser."""
    return re.findall(rf"""(?m)^[ \t-]*(?:{key}): *["']?([^"'#\n]*[^"'#\s])""", text)


def _read_log4brains(text: str, directory: str) -> list[tuple[str, str]]:
    """Return each ADR directory with its package. The `packages` list has a `path` for each item."""
    project, *packages = re.split(r"(?m)^[ \t]+- ", text)
    return [(path, directory) for path in _find_values("adrFolder", project)] + [
        (path, posixpath.normpath(posixpath.join(directory, *_find_values("path", package)[:1], ".")))
        for package in packages
        for path in _find_values("adrFolder", package)
    ]


def read_pointer(pointer_path: str, read_text: Callable[[str], str]) -> list[PointerTarget]:
    """Return the project-relative targets of the file `pointer_path`, whose name is in `POINTER_FILES`."""
    directory, name = posixpath.split(pointer_path)
    kind = "record"
    match name:
        case ".adr-dir":
            targets = [(read_text(pointer_path).strip().partition("\n")[0], directory)]
        case "CONTEXT-MAP.md":
            links = re.findall(r"\]\(<?([^()#<>\n]+\.md)[>#)]", read_text(pointer_path))
            names = ("context.md", "glossary.md", "language.md", "terms.md")
            kind, targets = (
                "glossary",
                [(link, "") for link in links if posixpath.basename(link).lower() in names],
            )
        case "backlog.config.yml":
            backlogs = _find_values("backlog_directory", read_text(pointer_path)) or ["backlog", ".backlog"]
            targets = [(f"{backlog}/decisions", directory) for backlog in backlogs]
        case "config.yml":
            is_backlog = posixpath.basename(directory) in ("backlog", ".backlog")
            targets = [("decisions", posixpath.dirname(directory))] if is_backlog else []
        case _:
            targets = _read_log4brains(read_text(pointer_path), directory)
    return [
        PointerTarget(
            kind, posixpath.join(directory, path.replace("\\", "/")), "" if package == "." else package
        )
        for path, package in targets
        if path
    ]
