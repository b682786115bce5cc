"""Decide whether two versions of a file differ only in formatting. This module performs no I/O."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

lazy import yaml
lazy from markdown_it.token import Token

from docurator.store.core.text import split_lines
from docurator.store.workspace.file_kinds import MARKDOWN_EXTENSIONS
lazy from docurator.store.markdown.document import get_parser
lazy from docurator.store.markdown.front_matter import read_front_matter
lazy from docurator.store.markdown.inline import parse_inline_tokens

FileText = str | None  # None means that the file does not exist
_TEXT_TOKENS = ("text", "text_special", "softbreak", "hardbreak")
_ASCII_SEPARATORS = dict.fromkeys(code for code in range(128) if not chr(code).isalnum())


def decode_content(data: bytes | None) -> FileText:
    """Decode `data` losslessly; `encode_content` is the inverse."""
    return None if data is None else data.decode("utf-8", "surrogateescape")


def encode_content(text: FileText) -> bytes | None:
    return None if text is None else text.encode("utf-8", "surrogateescape")


def extract_alphanumerics(text: str) -> str:
    """Return the letters and digits of `text`. Equivalent texts have the same result."""
    return re.sub(r"[\W_]+", "", text.translate(_ASCII_SEPARATORS))  # faster than one match for each word


def is_equivalent(path: str, first: FileText, second: FileText) -> bool:
    """Return whether two versions of `path` have the same meaning.

    Markdown is compared as parsed tokens, with code and HTML verbatim, and front matter as parsed values. In
    other text files only the line endings may differ.
    """
    if first is None or second is None or first == second or "\0" in first or "\0" in second:
        return first == second
    # This also compares the text that the parser discards, such as surplus table cells.
    if extract_alphanumerics(first) != extract_alphanumerics(second):
        return False
    first_lines, second_lines = (
        [line.rstrip("\r\n") for line in split_lines(text.removeprefix("\ufeff"))] for text in (first, second)
    )
    if first_lines == second_lines or not path.lower().endswith(MARKDOWN_EXTENSIONS):
        return first_lines == second_lines
    first_end, second_end = read_front_matter(first_lines).end, read_front_matter(second_lines).end
    return _has_same_body(first_lines[first_end:], second_lines[second_end:]) and (
        _normalize_front_matter(first_lines[:first_end]) == _normalize_front_matter(second_lines[:second_end])
    )


def _normalize_front_matter(lines: list[str]) -> object:
    """Return the YAML events and comments of `lines`, which include both delimiters."""
    text = "\n".join(lines[:-1])
    resolver: Any = yaml.resolver.Resolver()
    try:
        events = [
            (event.value, event.tag or resolver.resolve(yaml.ScalarNode, event.value, event.implicit))
            if isinstance(event, yaml.ScalarEvent)
            else type(event)
            for event in yaml.parse(text)
        ]
    except yaml.YAMLError, RecursionError:
        return text
    return events, re.findall(r"(?<!\S)#.*", re.sub("['\"]", "", text))


def _has_same_body(first_lines: list[str], second_lines: list[str]) -> bool:
    environments: tuple[dict[str, Any], dict[str, Any]] = ({}, {})
    first_tokens, second_tokens = (
        get_parser().parse("\n".join(lines) + "\n", environment)
        for lines, environment in zip((first_lines, second_lines), environments, strict=True)
    )
    if len(first_tokens) != len(second_tokens) or len({*map(_list_definitions, environments)}) > 1:
        return False
    for first, second in zip(first_tokens, second_tokens, strict=True):
        if (first.type, first.tag, first.info.strip()) != (second.type, second.tag, second.info.strip()):
            return False
        if first.content != second.content and (
            first.type != "inline"
            or [*_iter_inline_keys(parse_inline_tokens(first.content, environments[0]))]
            != [*_iter_inline_keys(parse_inline_tokens(second.content, environments[1]))]
        ):
            return False
    return True


def _list_definitions(environment: dict[str, Any]) -> tuple[tuple[str, str, str], ...]:
    definitions = environment.get("references", {})
    return tuple((label, link["href"], link["title"]) for label, link in definitions.items())


def _iter_inline_keys(tokens: list[Token]) -> Iterator[object]:
    """Yield a comparison key for each token. Adjacent text tokens are joined, with whitespace collapsed."""
    for is_text, group in groupby(tokens, lambda token: token.type in _TEXT_TOKENS):
        if not is_text:
            yield from ((token.type, token.content, token.attrs) for token in group)
        elif text := "".join(" " if token.type.endswith("break") else token.content for token in group):
            # a table row is parsed as a paragraph when an entry is compared without its header
            yield re.sub(r" ?\| ?", "|", re.sub(r"\s+", " ", text))
