"""Translate the tool calls of Copilot and opencode to the tool and argument names of Claude Code."""

from typing import Any

_TOOL_NAMES = {
    **dict.fromkeys(("edit", "replace_string_in_file"), "Edit"),
    **dict.fromkeys(("write", "create", "create_file"), "Write"),
    "skill": "Skill",
}
_ARGUMENT_NAMES = {
    **dict.fromkeys(("path", "filePath"), "file_path"),
    **dict.fromkeys(("old_str", "oldString"), "old_string"),
    **dict.fromkeys(("new_str", "newString"), "new_string"),
    "replaceAll": "replace_all",
    "file_text": "content",
    "patchText": "patch",
}


def translate_tool_call(tool_name: str, tool_input: object) -> dict[str, Any]:
    """Return the payload keys `tool_name` and `tool_input`. Copilot sends a patch as a string."""
    if isinstance(tool_input, str):
        return {"tool_name": "apply_patch", "tool_input": {"patch": tool_input}}
    arguments = tool_input if isinstance(tool_input, dict) else {}
    return {
        "tool_name": _TOOL_NAMES.get(tool_name, tool_name),
        "tool_input": {_ARGUMENT_NAMES.get(name, name): value for name, value in arguments.items()},
    }
