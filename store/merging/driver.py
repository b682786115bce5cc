"""Merge the three versions of one memory file."""

from typing import NamedTuple

from docurator.store.markdown.source import BOM
from docurator.store.merging.text_merge import TextMerger, UnsupportedMergeError, Versions
from docurator.store.sources.snapshot import ProjectSnapshot
lazy from docurator.store.merging.glossary import GlossaryMerger
lazy from docurator.store.merging.lists import merge_lists
lazy from docurator.store.merging.page import merge_page


class MergeResult(NamedTuple):
    """`conflicting_entries` names the entries that have two texts. Other text can conflict too."""

    data: bytes
    has_conflict: bool
    conflicting_entries: list[str]


def _detect_newline(texts: list[str]) -> str:
    """Return the line ending of `texts`. Raise `UnsupportedMergeError` if they have more than one."""
    text = "".join(texts)
    if "\r" in text and not text.count("\r") == text.count("\n") == text.count("\r\n"):
        raise UnsupportedMergeError("the versions have different line endings")
    return "\r\n" if "\r" in text else "\n"


def _count_lines(text: str) -> int:
    """Return the number of lines that are not blank."""
    return sum(bool(line.strip()) for line in text.splitlines())


def merge_file(
    snapshot: ProjectSnapshot, path: str, contents: Versions[bytes], marker_size: int = 7
) -> MergeResult:
    """Merge `contents`, the versions of `path`, by entry.

    Raise `UnsupportedMergeError`, `DocuratorError` or `UnicodeDecodeError` if they need git's text merge.
    """
    sources = Versions(*(data.decode() for data in contents))
    bodies = [source.removeprefix(BOM) for source in sources]
    newline = _detect_newline(bodies)
    is_unterminated = Versions(*(bool(body) and not body.endswith("\n") for body in bodies))
    texts = Versions(*(body + newline * flag for body, flag in zip(bodies, is_unterminated, strict=True)))
    text_merger, kind = TextMerger(snapshot.root, marker_size), snapshot.classify_path(path)
    if path.endswith(".html"):
        text = merge_page(texts, newline, text_merger)
    elif kind == "glossary":
        text = GlossaryMerger(snapshot, path, text_merger).merge_versions(texts, newline)
    else:
        text = merge_lists(path, kind, texts, newline, text_merger)
    if not text_merger.conflicting_entries:
        git_text, has_git_conflict = text_merger.run_merge_file(texts)
        # Where git's merge is clean, the merge by entry may only reorder, add up counts or drop a duplicate.
        # A rules file needs none of these.
        if not has_git_conflict and (
            kind == "rules" or text_merger.has_conflict or _count_lines(text) > _count_lines(git_text)
        ):
            text, text_merger.has_conflict = git_text, False
    if is_unterminated.select_changed() and not text_merger.has_conflict:
        text = text.removesuffix(newline)
    has_bom = Versions(*(source.startswith(BOM) for source in sources)).select_changed()
    data = (BOM * has_bom + text).encode()
    return MergeResult(data, text_merger.has_conflict, text_merger.conflicting_entries)
