"""A scripted model server for Anthropic Messages, OpenAI Responses and Chat Completions, and Gemini.

Each request that declares tools consumes one step:

    {"text": "Done."}                                       final assistant message
    {"tool": "Read", "input": {"file_path": "/a"}}          function call
    {"tool": "exec", "namespace": "x", "input": "script"}   Responses only: custom tool call

Requests without tools (titles, summaries) and requests after the last step receive `DEFAULT_STEP`.
"""

import json
import threading
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

type JsonObject = dict[str, Any]

DEFAULT_STEP: JsonObject = {"text": "Done."}
DEFAULT_INPUT_TOKENS = 100


def create_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def get_input_tokens(step: JsonObject) -> int:
    return step.get("input_tokens", DEFAULT_INPUT_TOKENS)


def declares_tools(body: JsonObject) -> bool:
    """Codex can declare tools in an `additional_tools` input item instead of the `tools` field."""
    items = body.get("input") if isinstance(body.get("input"), list) else []
    return bool(body.get("tools")) or any(item.get("type") == "additional_tools" for item in items)


def build_anthropic_message(step: JsonObject, model: str) -> JsonObject:
    if "tool" in step:
        block = {"type": "tool_use", "id": create_id("toolu"), "name": step["tool"], "input": step["input"]}
    else:
        block = {"type": "text", "text": step["text"]}
    return {
        "id": create_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [block],
        "stop_reason": "tool_use" if "tool" in step else "end_turn",
        "usage": {"input_tokens": get_input_tokens(step), "output_tokens": 1},
    }


def generate_anthropic_events(step: JsonObject, model: str) -> Iterator[JsonObject]:
    message = build_anthropic_message(step, model)
    block = message["content"][0]
    if "tool" in step:
        empty_block = block | {"input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
    else:
        empty_block = block | {"text": ""}
        delta = {"type": "text_delta", "text": step["text"]}
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
    yield {"type": "content_block_start", "index": 0, "content_block": empty_block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": message["stop_reason"]},
        "usage": message["usage"],
    }
    yield {"type": "message_stop"}


def build_responses_item(step: JsonObject) -> JsonObject:
    if "tool" not in step:
        content = [{"type": "output_text", "text": step["text"]}]
        return {"type": "message", "id": create_id("msg"), "role": "assistant", "content": content}
    item = {"call_id": create_id("call"), "name": step["tool"]}
    if "namespace" in step:
        item["namespace"] = step["namespace"]
    if isinstance(step["input"], str):
        return item | {"type": "custom_tool_call", "input": step["input"]}
    return item | {"type": "function_call", "arguments": json.dumps(step["input"])}


def generate_responses_events(step: JsonObject) -> Iterator[JsonObject]:
    response_id, input_tokens = create_id("resp"), get_input_tokens(step)
    usage = {"input_tokens": input_tokens, "output_tokens": 1, "total_tokens": input_tokens + 1}
    yield {"type": "response.created", "response": {"id": response_id}}
    yield {"type": "response.output_item.done", "output_index": 0, "item": build_responses_item(step)}
    yield {"type": "response.completed", "response": {"id": response_id, "usage": usage}}


def generate_chat_events(step: JsonObject) -> Iterator[JsonObject]:
    if "tool" in step:
        function = {"name": step["tool"], "arguments": json.dumps(step["input"])}
        delta = {
            "tool_calls": [{"index": 0, "id": create_id("call"), "type": "function", "function": function}]
        }
    else:
        delta = {"content": step["text"]}
    chunk = {"id": create_id("chatcmpl"), "object": "chat.completion.chunk"}
    finish_reason = "tool_calls" if "tool" in step else "stop"
    usage = {"prompt_tokens": get_input_tokens(step), "completion_tokens": 1}
    yield chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason}], "usage": usage}


def build_gemini_response(step: JsonObject) -> JsonObject:
    if "tool" in step:
        part = {"functionCall": {"name": step["tool"], "args": step["input"]}}
    else:
        part = {"text": step["text"]}
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": get_input_tokens(step), "candidatesTokenCount": 1},
    }


class MockModelServer(ThreadingHTTPServer):
    """`requests` collects the body of each request that declares tools."""

    def __init__(self, steps: list[JsonObject]) -> None:
        super().__init__(("127.0.0.1", 0), RequestHandler)
        self._steps = iter(steps)
        self._lock = threading.Lock()
        self.requests: list[JsonObject] = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def get_next_step(self, body: JsonObject) -> JsonObject:
        if not declares_tools(body):
            return DEFAULT_STEP
        with self._lock:
            self.requests.append(body)
            return next(self._steps, DEFAULT_STEP)


class RequestHandler(BaseHTTPRequestHandler):
    server: MockModelServer

    def do_GET(self) -> None:
        self.send_error(404, f"No mock endpoint for {self.command} {self.path}")

    do_HEAD = do_GET

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        path = self.path.partition("?")[0]
        if path.endswith(("/count_tokens", ":countTokens")):
            self.send_json({"input_tokens": DEFAULT_INPUT_TOKENS, "totalTokens": DEFAULT_INPUT_TOKENS})
        elif path.endswith("/messages") and body.get("stream"):
            self.send_events(generate_anthropic_events(self.server.get_next_step(body), body["model"]))
        elif path.endswith("/messages"):
            self.send_json(build_anthropic_message(self.server.get_next_step(body), body["model"]))
        elif path.endswith("/responses"):
            self.send_events(generate_responses_events(self.server.get_next_step(body)))
        elif path.endswith("/chat/completions"):
            self.send_events(generate_chat_events(self.server.get_next_step(body)), "data: [DONE]\n\n")
        elif path.endswith(":streamGenerateContent"):
            self.send_events(iter([build_gemini_response(self.server.get_next_step(body))]))
        elif path.endswith(":generateContent"):
            self.send_json(build_gemini_response(self.server.get_next_step(body)))
        else:
            self.send_error(404, f"No mock endpoint for POST {path}")

    def send_json(self, value: JsonObject) -> None:
        self.send_body("application/json", json.dumps(value))

    def send_events(self, events: Iterator[JsonObject], terminator: str = "") -> None:
        """Send `events` as server-sent events. An event with a `type` key also gets an `event:` field."""
        frames = [
            (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
            for event in events
        ]
        self.send_body("text/event-stream", "".join(frames) + terminator)

    def send_body(self, content_type: str, text: str) -> None:
        data = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *arguments: Any) -> None:
        """Suppress the access log."""
