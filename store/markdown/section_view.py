"""Present one section of a file as a document, so that a reader or writer of whole files can work on it."""

from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import make_heading_id
from docurator.store.markdown.document import Block, Document, parse_document
from docurator.store.markdown.source import Source, Splice


def _shift_headings(lines: list[str], blocks: list[Block], level_offset: int) -> list[str]:
    """Return `lines` with `level_offset` added to the level of each ATX heading in `blocks`."""
    shifted_lines = list(lines)
    for block in blocks:
        if block.kind == "heading" and block.marker.startswith("#"):
            marker = "#" * (block.level + level_offset)
            shifted_lines[block.start] = lines[block.start].replace(block.marker, marker, 1)
    return shifted_lines


class SectionView(Document):
    """The section of `file` whose heading has the text or anchor `title`, promoted to level 1.

    Line numbers are those of `file`: earlier lines are blank, and later ones are absent. `data` and the
    result of `apply_splices` are the whole file.
    """

    def __init__(self, file: Document, title: str) -> None:
        """Raise NOT_UNDERSTOOD if `file` has no such section."""
        headings = [block for block in file.blocks if block.kind == "heading"]
        heading = next((h for h in headings if make_heading_id(h.text) == make_heading_id(title)), None)
        if heading is None:
            message = f"{file.path} has no section named {title!r}."
            raise DocuratorError(
                "NOT_UNDERSTOOD", message, "Add that heading, or correct the `paths` setting."
            )
        end = next((h.start for h in headings if h.start > heading.start and h.level <= heading.level), None)
        blocks = [block for block in file.blocks if heading.start <= block.start < (end or len(file.lines))]
        while blocks[-1].kind == "rule":  # it separates this section from the next
            end = blocks.pop().start
        end = end or len(file.lines)
        while not file.lines[end - 1].strip():
            end -= 1
        self._file, self._title, self._level_offset = file, title, heading.level - 1
        lines = _shift_headings(file.lines, blocks, -self._level_offset)
        lines[: heading.end] = [""] * heading.end
        lines[heading.end - 1] = "# " + heading.text.replace("\n", " ")
        self._section_data = "".join(f"{line}\n" for line in lines[:end]).encode()
        super().__init__(file.path, self._section_data)
        self.data, self.section_line = file.data, heading.end - 1

    def parse_version(self, data: bytes) -> Document:
        return SectionView(parse_document(self.path, data), self._title)

    def apply_splices(self, *splices: Splice) -> bytes:
        """Return the whole file after `splices`, whose headings are demoted to the section's level."""
        result = Document(self.path, Source(self.path, self._section_data).apply_splices(*splices))
        new_lines = _shift_headings(result.lines, result.blocks, self._level_offset)
        file_splices, line_offset = [], 0
        for start, end, lines in sorted(splices, key=lambda splice: splice[:2]):
            inserted_lines = new_lines[start + line_offset :][: len(lines)]
            if end == len(self.lines) and "".join(inserted_lines[-1:]).strip():
                inserted_lines += [""] * bool(self._file.get_text(end, end + 1).strip())
            file_splices.append(Splice(start, end, inserted_lines))
            line_offset += len(lines) - (end - start)
        return self._file.apply_splices(*file_splices)
