"""The per-document data that rules need, as plain values that can be cached per file."""

from typing import NamedTuple


class DocumentMetadata(NamedTuple):
    """Metadata extracted from one document. Line numbers start at 1.

    Unless `is_parsed`, only the fields that `scan_metadata` sets are valid.
    """

    read_error: tuple[int, str] | None = None  # line, reason
    conflict_line: int = 0
    conflict_in_code: bool = False  # the conflict is in a code block, so it may be an example
    links: tuple[tuple[int, str], ...] = ()  # line, target; external links are excluded
    undefined_references: tuple[
        tuple[int, str], ...
    ] = ()  # line, label of a reference link without a definition
    headings: tuple[str, ...] = ()
    hidden_headings: tuple[str, ...] = ()  # rendered as code because of an unbalanced fence
    example_links: tuple[tuple[int, str], ...] = ()  # the `links` that follow "Example:" or are quoted
    ids: tuple[str, ...] = ()  # from HTML
    site_ids: tuple[str, ...] = ()  # ids and headings that only a site generator recognizes
    labels: tuple[str, ...] = ()  # Sphinx labels, which any page can link to
    has_generated_content: bool = False  # a site generator adds text to the document
    includes: tuple[str, ...] = ()  # the documents that a site generator includes in this one
    has_template_logic: bool = False  # contains template loops or conditionals
    dates: tuple[tuple[int, str, str, str], ...] = ()  # line, label, ISO date, error
    credentials: tuple[tuple[int, str, str], ...] = ()  # line, kind, digest
    front_matter: dict[str, tuple[str, int]] | None = None  # key: value, line
    front_matter_error: tuple[int, str] | None = None
    placeholders: tuple[tuple[int, str], ...] = ()
    unchecked_box_lines: tuple[int, ...] = ()
    has_command: bool = False
    route_links: tuple[str, ...] = ()  # possible link targets without `.md`, found by a text search
    is_parsed: bool = False
    unavailable_reason: str = ""  # with `read_error`: the `reason` of an `Unavailable` file

    def get_field(self, key: str) -> tuple[str, int]:
        """Return the front matter value of `key` and its line, or `("", 1)` if `key` is absent."""
        return (self.front_matter or {}).get(key, ("", 1))
