"""Print command output as Intent's JSON envelope, or as text. Both are redacted."""

import json
import os
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple, TextIO

from docurator.cli.progress import PROGRESS_LINE
from docurator.store.core.errors import DocuratorError
from docurator.store.core.redaction import redact_value
from docurator.store.core.text import escape_control_characters
lazy from docurator.cli.text_wrapping import wrap_text

_SGR_CODES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}


class StyledText(NamedTuple):
    text: str
    style: str  # A key of _SGR_CODES, or "" for no style.


OutputText = str | Sequence[str | StyledText]


class CommandResult(NamedTuple):
    """A command's output. The JSON envelope wraps `result` and `warnings`; without `action` it is omitted."""

    action: str = ""
    result: Any = None
    text: OutputText = ""
    warnings: Sequence[str] = ()
    exit_status: int = 0


def print_text(text: OutputText, stream: TextIO | None = None, end: str = "\n") -> None:
    """Print `text` with control characters escaped. Use color only on a terminal without NO_COLOR."""
    stream = stream or sys.stdout
    use_color = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    spans = [_redact_span(span) for span in ([text] if isinstance(text, str) else text)]
    rendered_spans = (
        f"\x1b[{_SGR_CODES[style]}m{escape_control_characters(span_text)}\x1b[0m"
        if use_color and style
        else escape_control_characters(span_text)
        for span_text, style in spans
    )
    _write_text(stream, "".join(rendered_spans).removesuffix(end) + end)


def _redact_span(span: str | StyledText) -> StyledText:
    text, style = (span, "") if isinstance(span, str) else span
    return StyledText(redact_value(text), style)


def _write_text(stream: TextIO, text: str) -> None:
    PROGRESS_LINE.suspend_line()
    stream.flush()
    stream.buffer.write(text.encode("utf-8", "replace"))
    stream.buffer.flush()
    if text.endswith("\n"):
        PROGRESS_LINE.resume_line()


def print_json(value: object) -> None:
    """Print `value` as JSON, also escaping the invisible characters beyond the C0 controls."""
    text = json.dumps(redact_value(value), ensure_ascii=False, indent=2 if sys.stdout.isatty() else None)
    if not (text.isascii() or text.isprintable()):
        text = text.translate(
            {
                ord(char): json.dumps(char)[1:-1]
                for char in set(text)
                if escape_control_characters(char) != char
            }
        )
    _write_text(sys.stdout, text.replace("\x7f", "\\u007f") + "\n")


def print_result(command_result: CommandResult, as_json: bool) -> int:
    if as_json and command_result.action:
        envelope = {
            "action": command_result.action,
            "result": command_result.result,
            "warnings": list(command_result.warnings),
        }
        print_json({"ok": command_result.exit_status == 0, **envelope})
    elif as_json and command_result.result is not None:
        print_json(command_result.result)
    else:
        if command_result.text:
            print_text(command_result.text)
        for warning in command_result.warnings:
            _print_diagnostic(StyledText("warning: ", "yellow"), warning)
    return command_result.exit_status


def print_error(error: DocuratorError, as_json: bool) -> None:
    if as_json:
        error_fields = {"code": error.code, "message": error.message, "suggested_fix": error.fix}
        print_json({"ok": False, "error": {**error_fields, "details": error.details}})
    else:
        _print_diagnostic(StyledText("error: ", "red"), error.message)
        if error.fix:
            print_text([StyledText(wrap_text(error.fix, 0, sys.stderr).rstrip(), "dim")], sys.stderr)


def _print_diagnostic(prefix: StyledText, message: str) -> None:
    print_text([prefix, wrap_text(prefix.text + message, 0, sys.stderr)[len(prefix.text) :]], sys.stderr)
