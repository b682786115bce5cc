"""Simulated agent hosts that send each host's hook payloads and validate the response format."""

import json

HOSTS = ("claude", "codex", "gemini", "cursor")
EVENTS = {
    "claude": {"start": "SessionStart", "prompt": "UserPromptSubmit", "tool": "PreToolUse"},
    "codex": {"start": "SessionStart", "prompt": "UserPromptSubmit", "tool": "PreToolUse"},
    "gemini": {"start": "SessionStart", "prompt": "BeforeAgent", "tool": "BeforeTool"},
    "cursor": {"start": "sessionStart", "prompt": "beforeSubmitPrompt", "tool": "preToolUse"},
}
GLOSSARY = """# Glossary

## Cart

- Definition: What is picked but not paid for.
- Boundary: Not an order.

## Agent Router

- Definition: Hands a request on.

## 履约周期

- Definition: 从下单到签收的时间。
"""
DECISION = """# 1. Sign-up is by phone number, not email

Date: 2026-08-24

## Status

Accepted

## Context

Most customers have no email address.
"""
SKILL = "---\nname: publish-post\ndescription: Publish a post.\n---\n\nRead it aloud first.\n"
FILES = {
    "docs/glossary.md": GLOSSARY,
    "docs/adr/0001-phone.md": DECISION,
    ".claude/skills/publish-post/SKILL.md": SKILL,
    "AGENTS.md": "# Rules\n\nBe brief.\n",
    "src/app.py": "print(1)\n",
}


class Agent:
    """One session of one host. Payloads go to `send_payload`, or by default to the installed command."""

    def __init__(self, repo, host="claude", session="s1", send_payload=None):
        self.repo, self.host, self.session = repo, host, session
        self.send_payload = send_payload or self._run_hook_command

    def _run_hook_command(self, host, payload):
        result = self.repo.run_command("hook", host, stdin=json.dumps(payload))
        assert (result.returncode, result.stderr) == (0, "")
        return json.loads(result.stdout)

    def send_event(self, event, **fields):
        root = str(self.repo.root)
        payload = {"session_id": self.session, "transcript_path": None}
        payload["hook_event_name"] = EVENTS[self.host].get(event, event)
        if self.host == "cursor":
            payload |= {"conversation_id": self.session, "cursor_version": "3.1", "workspace_roots": [root]}
        else:
            payload["cwd"] = root
        return self.send_payload("claude" if self.host == "cursor" else self.host, payload | fields)

    def request_context(self, event, **fields):
        response = self.send_event(event, **fields)
        if self.host == "cursor":
            assert set(response) <= {"additional_context"}
            return response.get("additional_context", "")
        assert set(response) <= {"hookSpecificOutput", "systemMessage"}
        if not response:
            return ""
        hook_output = response["hookSpecificOutput"]
        assert set(hook_output) == {"hookEventName", "additionalContext"}
        assert hook_output["hookEventName"] == EVENTS[self.host].get(event, event)
        return hook_output["additionalContext"]

    def start_session(self, source="startup"):
        return self.request_context("start", **({} if self.host == "cursor" else {"source": source}))

    def submit_prompt(self, prompt, **fields):
        return self.request_context("prompt", prompt=prompt, **fields)

    def call_tool(self, tool, tool_input, **extra_fields):
        """Send a pre-tool event and return the denial reason, or None if the hook returns no decision."""
        response = self.send_event("tool", tool_name=tool, tool_input=tool_input, **extra_fields)
        if not response:
            return None
        if self.host == "cursor":
            reason = response["user_message"]
            assert response == {"permission": "deny", "user_message": reason, "agent_message": reason}
        elif self.host == "gemini":
            reason = response["reason"]
            assert response == {"decision": "deny", "reason": reason}
        else:
            reason = response["hookSpecificOutput"]["permissionDecisionReason"]
            decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
            assert response == {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}
        return reason

    def replace_text(self, path, old_text, new_text):
        """Replace `old_text` with `new_text` in `path`, using the host's edit tool."""
        file_path = str(self.repo.root / path)
        if self.host == "codex":
            lines = [f"-{old_text}", *(f"+{line}" for line in new_text.split("\n"))]
            return self.call_tool(
                "apply_patch", {"command": build_patch(f"*** Update File: {path}", "@@", *lines)}
            )
        if self.host == "cursor":
            return self.call_tool(
                "Write",
                {"file_path": file_path, "content": self.repo.read_file(path).replace(old_text, new_text)},
            )
        tool, file_path = ("replace", path) if self.host == "gemini" else ("Edit", file_path)
        return self.call_tool(tool, {"file_path": file_path, "old_string": old_text, "new_string": new_text})


def build_patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
