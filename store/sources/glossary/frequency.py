"""Read and update a trigger frequency in the notation that the glossary uses."""

import re

_COUNT = r"\d{1,3}(?P<separator>[,.'’_，\s])(?:\d\d\d?(?P=separator)){0,2}\d{3}(?!\d)|\d{1,12}"
# Other text, as in "1.2k", "3 per week" or "high", is not a count that can be incremented.
_FIELD = rf"[*_`]*(?P<count>{_COUNT})[*_`]*\s*(?i:times?|uses?|[x×次回])?[.。]?\s*(?:[(（].*[)）])?"
_PLACEHOLDER = r"(?i)\W*(?:n/?a|none|无)?\W*"


def parse_frequency(text: str) -> int:
    """Return the count at the start of `text`, or 0."""
    match = re.match(_COUNT, text.lstrip("*_`"))
    return int(re.sub(r"\D", "", match[0])) if match else 0


def format_frequency(old_text: str, count: int) -> str | None:
    """Return `old_text` with its count replaced by `count`, or None if it is not a count."""
    if match := re.fullmatch(_FIELD, old_text):
        digits = f"{count:,}".replace(",", match["separator"] or "")
        return old_text[: match.start("count")] + digits + old_text[match.end("count") :]
    return str(count) if re.fullmatch(_PLACEHOLDER, old_text) else None
