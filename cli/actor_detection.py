"""Detect whether the user at a terminal or an agent is running the command."""

import os
import sys
from collections.abc import Callable

from docurator.cli.output import print_text
from docurator.cli.progress import PROGRESS_LINE
from docurator.store.core.actor import Actor
from docurator.store.core.errors import DocuratorError

# CLAUDECODE is also set in users' IDE terminals, so it sets the origin but does not imply an agent.
_AGENT_BY_VARIABLE = {
    "CURSOR_AGENT": "cursor",
    "GEMINI_CLI": "gemini",
    "CODEX_THREAD_ID": "codex",
    "CODEX_SESSION_ID": "codex",
    "CODEX_CI": "codex",
    "CODEX_SANDBOX_NETWORK_DISABLED": "codex",
    "CLAUDE_CODE_CHILD_SESSION": "claude",
    "COPILOT_CLI": "copilot",
    "COPILOT_AGENT": "copilot",
    "COPILOT_AGENT_SESSION_ID": "copilot",
    "OPENCODE": "opencode",
}
_SESSION_VARIABLES = (
    "CURSOR_CONVERSATION_ID",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "CLAUDE_CODE_SESSION_ID",
    "COPILOT_AGENT_SESSION_ID",
    "OPENCODE_SESSION_ID",  # Set by docurator's plugin.
)


def detect_agent() -> str:
    return next((name for variable, name in _AGENT_BY_VARIABLE.items() if os.environ.get(variable)), "")


def is_user() -> bool:
    return not detect_agent() and sys.stdin is not None and sys.stdin.isatty()


def detect_actor() -> Actor:
    if is_user():
        return Actor.USER
    return Actor.SCRIPT if detect_origin() == "cli" else Actor.AGENT


def detect_origin() -> str:
    if is_user():
        return "terminal"
    return detect_agent() or ("claude" if os.environ.get("CLAUDECODE") else "cli")


def get_session_id() -> str:
    return next((os.environ[variable] for variable in _SESSION_VARIABLES if os.environ.get(variable)), "")


def require_user(action: str) -> None:
    if not is_user():
        reason = f"this is {detect_agent()}'s shell" if detect_agent() else "standard input is not a terminal"
        fix = "Ask the user to do it in `docurator`, or in a terminal of their own."
        raise DocuratorError("PERSON_ONLY", f"Only a person can {action}, and {reason}.", fix)


def prompt_confirmation(question: str) -> bool:
    """Ask the user a yes/no `question`. Return False by default or without an interactive terminal."""
    if not (is_user() and sys.stderr.isatty()):
        return False
    print_text(f"{question} [y/N] ", sys.stderr, end="")
    answer = sys.stdin.readline()
    PROGRESS_LINE.resume_line()
    return answer.strip().lower() in ("y", "yes")


def run_with_confirmation[T](
    operation: Callable[[set[str]], T], flag_by_code: dict[str, str], confirmed_codes: set[str]
) -> T:
    """Run `operation(confirmed_codes)`. On an error code in `flag_by_code`, ask the user and retry."""
    while True:
        try:
            return operation(confirmed_codes)
        except DocuratorError as error:
            if error.code not in flag_by_code or error.code in confirmed_codes:
                raise
            if not prompt_confirmation(f"{error.message} {error.fix}"):
                error.fix = f"{error.fix} Repeat the command with {flag_by_code[error.code]} to do so."
                raise
            confirmed_codes = confirmed_codes | {error.code}
