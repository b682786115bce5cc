"""What each host sends to a hook, as one kind of event, and the answers that each host understands."""

import json
import os
from typing import Any, NamedTuple

from docurator.store.agents.status import HOSTS
from docurator.store.errors import Refusal
from docurator.store.text import visible

CONTEXT_BYTES = 8_999  # past about 10,000, hosts cut injected text or drop it
START, SUBAGENT, PROMPT, COMMAND, TOOL = "start", "subagent", "prompt", "command", "tool"
_KINDS = {
    "sessionstart": START,
    "subagentstart": SUBAGENT,
    "userpromptsubmit": PROMPT,
    "beforeagent": PROMPT,
    "beforesubmitprompt": PROMPT,
    "userpromptexpansion": COMMAND,
    "pretooluse": TOOL,
    "beforetool": TOOL,
}
Answer = dict[str, Any]


class Event(NamedTuple):
    """`name` is the host's word for the event. `kind` is ours, and "" for an event that we pass over."""

    host: str
    name: str
    kind: str
    folder: str
    payload: dict[str, Any]

    def text(self, *keys: str) -> str:
        """The first of these keys of the payload that holds text."""
        return text_in(self.payload, *keys)

    @property
    def session(self) -> str:
        return self.text("conversation_id", "session_id")

    @property
    def tool(self) -> str:
        return self.text("tool_name")

    @property
    def tool_input(self) -> dict[str, Any]:
        given = self.payload.get("tool_input")
        return given if isinstance(given, dict) else {}

    @property
    def from_person(self) -> bool:
        """False for a turn that the host made up, and for what an agent says to its subagent."""
        return self.text("source") in ("", "user", "sdk") and not self.text("agent_id")

    @property
    def prompt(self) -> str:
        """Without what Gemini puts around it: our own context before, the text of named files after."""
        prompt = self.text("prompt")
        if self.host == "gemini":
            first, *rest = prompt.split("<hook_context>")
            prompt = " ".join([first, *(part.partition("</hook_context>")[2] for part in rest)])
            prompt = prompt.partition("--- Content from referenced files ---")[0]
        return prompt


def text_in(values: dict[str, Any], *keys: str) -> str:
    return next((values[key] for key in keys if isinstance(values.get(key), str) and values[key]), "")


def read_event(host: str, data: bytes, folder: str) -> Event:
    """`folder` is where the hook was started, which serves when the payload names no other."""
    try:
        payload = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise Refusal("INVALID_INPUT", "The hook's input was not a JSON object.")
    host = "cursor" if "cursor_version" in payload else host  # Cursor also runs Claude Code's hooks
    if host not in HOSTS:
        raise Refusal("INVALID_INPUT", f"{host!r} is not a host.", f"Name one of {', '.join(HOSTS)}.")
    name = text_in(payload, "hook_event_name")
    kind = _KINDS.get(name.lower(), "")
    return Event(host, name if kind else "", kind, _folder(payload, folder), payload)


def _folder(payload: dict[str, Any], started_in: str) -> str:
    """Of Cursor's several workspace roots, the one whose hooks these are comes first."""
    roots = payload.get("workspace_roots")
    roots = sorted(roots, key=lambda root: root != started_in) if isinstance(roots, list) else []
    named = [payload.get("cwd"), *roots]
    return next((folder for folder in named if isinstance(folder, str) and os.path.isdir(folder)), started_in)


def context(event: Event, text: str, notice: str = "") -> Answer:
    """Give the model `text`, and show the person `notice` where the host has a way to."""
    if event.host == "cursor":
        return {"additional_context": text} if text else {}
    answer = {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}} if text else {}
    return {**answer, "systemMessage": notice} if notice else answer


def refusal(event: Event, reason: str) -> Answer:
    reason = visible(reason)
    if event.host == "cursor":
        return {"permission": "deny", "user_message": reason, "agent_message": reason}
    if event.host == "gemini":
        return {"decision": "deny", "reason": reason}
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": event.name, **decision}}
