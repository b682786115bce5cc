"""Word-wrap text for a terminal. Piped output is not wrapped."""

import os
import sys
from typing import TextIO

lazy from rich.console import Console
lazy from rich.text import Text

from docurator.store.core.redaction import redact_text
from docurator.store.core.text import escape_control_characters


def wrap_text(text: str, indent: int = 0, stream: TextIO | None = None) -> str:
    """Return `text` wrapped for `stream`, each line indented by `indent` and ending in a newline."""
    text = redact_text(text)
    stream = stream or sys.stdout
    lines: list[str] = [text]
    if stream.isatty():
        width = max((os.get_terminal_size(stream.fileno()).columns or 80) - indent, 20)
        if not text.isascii() or len(text) > width:
            lines = [
                line.plain.rstrip() for line in Text(escape_control_characters(text)).wrap(Console(), width)
            ]
    return "".join(f"{' ' * indent}{line}\n" for line in lines)
