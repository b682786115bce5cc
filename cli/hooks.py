"""The hook entry point for agent hosts. It always prints one JSON object and exits 0."""

import json
import os
import sys
import time
from functools import cache

from docurator.store.core.actor import Actor
from docurator.store.review.startup import open_project
lazy from docurator.store.agents import hook_status
lazy from docurator.store.agents.events import HookHandler
lazy from docurator.store.agents.hosts import TOOL, is_duplicate_call, parse_event
lazy from docurator.store.core.errors import DocuratorError
lazy from docurator.store.core.text import escape_control_characters
lazy from docurator.store.markdown.incremental_parser import IncrementalParser
lazy from docurator.store.workspace.location import locate_project

_MAX_INPUT_BYTES = 64_000_000
_ANALYSIS_TIMEOUT = 1.5  # seconds; then the brief uses cached verdicts and a background process continues
# Lock timeouts in seconds. With 20 ms for the cache and 10 ms for the app probe, the total is under 100 ms.
# A brief waits for the state database and the write lock. An intercepted edit waits only for the database,
# but cannot proceed without it.
_WRITE_LOCK_TIMEOUT, _STATE_TIMEOUT, _EDIT_STATE_TIMEOUT = 0.005, 0.025, 0.06


def run(argv: list[str], directory: str = ".") -> int:
    try:
        response = _handle_hook(argv[0] if argv else "", os.path.abspath(directory))
    except Exception as error:  # Even a broken installation must not block the host.
        print(f"docurator hook: {type(error).__name__}", file=sys.stderr)
        response = {}
    try:
        print(json.dumps(response), flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # The host closed the pipe.
    return 0


def _handle_hook(host: str, directory: str) -> dict[str, object]:
    data = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read(_MAX_INPUT_BYTES)
    try:
        event = parse_event(host, data, directory)
    except DocuratorError as error:
        print(escape_control_characters(f"docurator hook: {error.message} {error.fix}"), file=sys.stderr)
        if host in hook_status.HOSTS and os.path.isdir(directory):
            hook_status.record_hook_status(locate_project(directory), host, "", error.message)
        return {}
    if not os.path.isdir(event.directory):
        return {}
    project = open_project(event.directory, Actor.HOOK, _WRITE_LOCK_TIMEOUT)
    if is_duplicate_call(host, event, project.location.worktree_root):
        return {}
    project.database.set_cumulative_timeout(_EDIT_STATE_TIMEOUT if event.kind == TOOL else _STATE_TIMEOUT)
    project.layout_loader.may_walk = False
    project.analysis_deadline = time.monotonic() + _ANALYSIS_TIMEOUT
    if event.kind != TOOL:  # A scan parses two versions of a file. An intercepted edit needs a full parse.
        get_parser = cache(lambda: IncrementalParser())
        project.reparse_document = lambda document: get_parser()(document)
    handler = HookHandler(project, event)
    response = handler.handle_event()
    hook_status.record_hook_status(
        project.location, event.host, event.name, " ".join(dict.fromkeys(handler.errors))
    )
    return response
