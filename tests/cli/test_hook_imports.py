"""Imports are most of the prompt hook's run time, so a new one must be added here deliberately."""

import json
import subprocess
import sys
import time

from tests.support import COMMAND

ALLOWED_STANDARD_IMPORTS = (
    "import annotationlib, collections.abc, encodings.utf_8_sig, enum, functools, gc, json, re, sqlite3,"
    " typing, unicodedata, zlib"
)
ALLOWED_MODULES = {
    "cli": "hooks main",
    "store": "project",
    "store.agents": "events hook_status hosts prompt_context session skill_usage stale_notices"
    " verdict_notifications",
    "store.core": "actor credentials decision errors redaction term text",
    "store.retrieval": "decision_relevance formatting lookup_table mentions tokenizer",
    "store.review": "reviewed_paths startup unreviewed_markers usage_counts",
    "store.sources": "decisions layout snapshot",
    "store.sources.intents": "objects",
    "store.storage": "baseline_table cache claim_summary count_table database local_files proposal_table",
    "store.workspace": "file_kinds location settings",
}


def list_imports(arguments, **options):
    command = [sys.executable, "-X", "importtime", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=True, **options)
    return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}, result.stdout


def test_warm_prompt_hook_imports_only_allowed_modules(shop):
    shop.run_command("list", "queue")
    for session_index in range(3):
        time.sleep(0.06)  # a file that was modified in the current clock tick is not cached
        payload = {
            "hook_event_name": "UserPromptSubmit",
            "session_id": str(session_index),
            "prompt": "the cart and sign-up by phone number",
        }
        modules, output = list_imports([COMMAND, "hook", "claude"], cwd=shop.root, input=json.dumps(payload))
    assert "**Cart**" in output
    allowed_modules = {"docurator", *list_imports(["-c", ALLOWED_STANDARD_IMPORTS])[0]}
    for package, names in ALLOWED_MODULES.items():
        allowed_modules |= {f"docurator.{package}", *(f"docurator.{package}.{n}" for n in names.split())}
    assert modules - allowed_modules == set()
