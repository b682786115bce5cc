"""A sample shop project with git history, pending proposals and skills in every freshness state."""

import os
import re
import time
from datetime import date, timedelta
from importlib.resources import files

from docurator.store.core.actor import Actor
from docurator.store.project import Project
from docurator.store.repairs.proposals import sync_repairs
from docurator.store.review import external_edits, queue
from docurator.store.review.startup import open_project
from docurator.store.storage import count_table
from docurator.store.workspace.git import run_git_in_directory

_SECONDS_PER_DAY = 86_400
_PROPOSALS = (
    (
        "term",
        {
            "name": "Agent Router",
            "type": "agent or role boundary",
            "definition": "Classifies a customer's request and hands it to the right agent.",
            "boundary": "Not a scheduler.",
        },
        ("claude", "the router only routes, it never decides when", "roles, workflow"),
    ),
    (
        "decision",
        {
            "title": "Sign-up is by email",
            "why": "The payment provider sends receipts by email.",
            "supersedes": "0001",
        },
        ("codex", "can we just use the built-in receipts?", "workflow"),
    ),
    (
        "term",
        {"name": "Failed batch", "definition": "Today's order import, which is currently failing."},
        ("gemini", "", ""),
    ),
)
# (kind, name) -> (use count, number of days that the uses span).
_USAGE_COUNTS = {
    ("term", "Fulfillment Window"): (12, 14),
    ("term", "Cart"): (9, 20),
    ("term", "预售单"): (6, 6),
    ("term", "Checkout"): (3, 3),
    ("skill", "publish-post"): (31, 28),
    ("skill", "import-orders"): (14, 20),
    ("skill", "refund-order"): (4, 25),
    ("skill", "release"): (6, 12),
}


def build_demo(directory: str) -> Project:
    """Create the sample project in `directory`, with dates relative to today."""
    os.makedirs(directory, exist_ok=True)
    _run_git(directory, 0, "init", "-q", "-b", "main")
    script = files(__name__).joinpath("history.txt").read_text(encoding="utf-8")
    script = re.sub(r"\{(\d+) days ago\}", lambda match: _format_past_date(int(match[1])), script)
    for commit in script.split("\n#### ")[1:]:
        heading, *changes = commit.split("\n=== ")
        age_days, message = heading.split(" ", 1)
        for change in changes:
            _apply_file_change(directory, *change.split("\n", 1))
        _run_git(directory, int(age_days), "add", "-A")
        _run_git(directory, int(age_days), "commit", "-q", "--no-verify", "-m", message)

    project = open_project(directory, Actor.USER)
    external_edits.scan_worktrees(project)
    with project.database.begin_transaction(durable=False) as transaction:
        for usage_key, (use_count, day_count) in _USAGE_COUNTS.items():
            for use_index in range(use_count):
                count_table.increment_counts(
                    transaction,
                    [usage_key],
                    time.time() - 600 - use_index * day_count * _SECONDS_PER_DAY / use_count,
                )
    for kind, fields, source in _PROPOSALS:
        queue.propose_change(project, kind, fields, *source)
    _apply_file_change(directory, "append AGENTS.md", "- Skip the tests when a change is small.")
    project.refresh()
    external_edits.scan_worktrees(project)
    sync_repairs(project)
    return project


def _format_past_date(age_days: int) -> str:
    return (date.today() - timedelta(days=age_days)).isoformat()


def _apply_file_change(directory: str, heading: str, text: str) -> None:
    action, path = heading.split(" ", 1)
    file_path = os.path.join(directory, path)
    if action == "move":
        os.renames(file_path, os.path.join(directory, text.strip()))
        return
    os.makedirs(os.path.dirname(file_path), exist_ok=True)
    with open(file_path, "a" if action == "append" else "w", encoding="utf-8", newline="") as file:
        file.write(text.rstrip("\n") + "\n")


def _run_git(directory: str, age_days: int, *arguments: str) -> None:
    """Run git without the user's configuration, so that their hooks, signing keys and templates are
    unused.
    """
    identity_fields = {
        "NAME": "demo",
        "EMAIL": "demo@example.invalid",
        "DATE": f"{int(time.time()) - age_days * _SECONDS_PER_DAY} +0000",
    }
    identity = {
        f"GIT_{role}_{key}": value
        for role in ("AUTHOR", "COMMITTER")
        for key, value in identity_fields.items()
    }
    config_overrides = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    run_git_in_directory(directory, *arguments, variables=identity | config_overrides)
