"""Write sessions in each host's format into the scratch `HOME`.

A step is `("prompt", text)`, `("skill", name)` or `("shell", command, output, exit_code)`.
"""

import json
import re
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path


def get_claude_directory(directory):
    return Path.home() / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(directory))


def append_records(path, records, timestamp):
    path.parent.mkdir(parents=True, exist_ok=True)
    stamp = {"timestamp": datetime.fromtimestamp(timestamp or time.time(), UTC).isoformat()}
    with path.open("a") as file:
        file.writelines(json.dumps(record | stamp) + "\n" for record in records)
    return path


def write_claude_session(directory, session, steps, timestamp=None, **flags):
    messages = []
    for step in steps:
        match step:
            case "prompt", text:
                messages.append(("user", text))
            case "skill", name:
                messages.append(
                    ("assistant", [{"type": "tool_use", "name": "Skill", "input": {"skill": name}}])
                )
            case "shell", command, output, code:
                call = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": command}}
                result = {"type": "tool_result", "tool_use_id": "t", "content": output, "is_error": code > 0}
                messages += [("assistant", [call]), ("user", [result])]
    common = {"cwd": str(directory), "sessionId": session, **flags}
    records = [{"type": role, "message": {"content": content}, **common} for role, content in messages]
    return append_records(get_claude_directory(directory) / f"{session}.jsonl", records, timestamp)


def write_codex_session(directory, session, steps):
    items = []
    for step in steps:
        match step:
            case "prompt", text:
                items.append({"type": "UserMessage", "content": [{"type": "text", "text": text}]})
                continue
            case "skill", name:
                command, output, code = f"cat .agents/skills/{name}/SKILL.md", "", 0
            case "shell", command, output, code:
                pass
        item = {"type": "CommandExecution", "command": ["bash", "-lc", command], "cwd": directory.as_uri()}
        items.append(item | {"aggregated_output": output, "exit_code": code})
    records = [
        {"type": "session_meta", "payload": {"session_id": session, "cwd": str(directory)}},
        *({"type": "event_msg", "payload": {"type": "item_completed", "item": item}} for item in items),
    ]
    return append_records(Path.home() / f".codex/sessions/2027/01/07/rollout-{session}.jsonl", records, None)


def write_gemini_session(directory, session, steps):
    records = [{"sessionId": session, "kind": "main"}]
    for index, step in enumerate(steps):
        match step:
            case "prompt", text:
                content = [{"text": text}, {"text": "<hook_context>Checkout</hook_context>"}]
                records.append({"id": f"{session}{index}", "type": "user", "content": content})
                continue
            case "skill", name:
                call = {"name": "activate_skill", "args": {"name": name}}
            case "shell", command, output, code:
                response = {"output": output + f"\nExit Code: {code}" * bool(code)}
                call = {"name": "run_shell_command", "args": {"command": command}}
                call["result"] = [{"functionResponse": {"response": response}}]
        calls = [call | {"id": "c", "status": "success"}]
        records += [{"id": f"{session}{index}", "type": "gemini", "toolCalls": calls}] * 2
    store = Path.home() / ".gemini/tmp" / directory.name
    path = append_records(store / f"chats/session-{session}.jsonl", records, None)
    (store / ".project_root").write_text(str(directory))
    return path


def write_opencode_session(directory, session, steps):
    path = Path.home() / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, autocommit=True)) as connection:
        connection.executescript(
            """CREATE TABLE IF NOT EXISTS session (id, directory, parent_id, time_created);
            CREATE TABLE IF NOT EXISTS message (id, time_created, data);
            CREATE TABLE IF NOT EXISTS part (id, message_id, session_id, time_updated, data);"""
        )
        connection.execute("INSERT INTO session VALUES (?, ?, NULL, 0)", (session, str(directory)))
        for index, step in enumerate(steps):
            match step:
                case "prompt", text:
                    part = {"type": "text", "text": text}
                case "skill", name:
                    part = {"tool": "skill", "state": {"status": "completed", "input": {"name": name}}}
                case "shell", command, output, code:
                    state = {"input": {"command": command}, "output": output, "metadata": {"exit": code}}
                    part = {"tool": "bash", "state": state}
            row_id, milliseconds = f"{session}{index}", int(time.time() * 1000) + index
            role = json.dumps({"role": "user" if step[0] == "prompt" else "assistant"})
            connection.execute("INSERT INTO message VALUES (?, ?, ?)", (row_id, milliseconds, role))
            row = (row_id, row_id, session, milliseconds, json.dumps(part))
            connection.execute("INSERT INTO part VALUES (?, ?, ?, ?, ?)", row)
    return path
