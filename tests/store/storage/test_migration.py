"""The migration from state format 1 is atomic and complete, and hooks work without it."""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing

import pytest

from docurator.store.core.errors import DocuratorError
from docurator.store.review.unreviewed_markers import NOT_REVIEWED
from docurator.store.storage import journal_file_table, proposal_table
from docurator.store.storage.database import StateDatabase
from docurator.store.storage.migration import migrate_database
from tests.store.storage.test_format1 import PENDING_TITLES, extract_repository
from tests.support import Repo

STATE_PATH = ".git/docurator/state.sqlite"
# Kills the process before its Nth SQL statement, counted over all connections.
KILL_SCRIPT = """
import os, sys
from docurator.store.storage.database import StateDatabase
from docurator.store.storage.migration import migrate_database
from docurator.store.workspace.location import locate_project

statements = []
open_connection = StateDatabase.open_connection

def trace_statement(statement):
    statements.append(statement)
    if sys.argv[1] == str(len(statements)) or statement.startswith(sys.argv[1]):
        os.kill(os.getpid(), 9)

def open_traced_connection(database):
    connection = open_connection(database)
    connection.set_trace_callback(trace_statement)
    return connection

StateDatabase.open_connection = open_traced_connection
migrate_database(StateDatabase(locate_project("."), 10.0))
"""


@pytest.fixture
def released_repo(tmp_path):
    return extract_repository("project.tar.gz", tmp_path / "shop")


def run_sql(repo, statement, *parameters):
    with closing(sqlite3.connect(repo.root / STATE_PATH, isolation_level=None)) as connection:
        return connection.execute(statement, parameters).fetchall()


def read_format_version(repo):
    return run_sql(repo, "PRAGMA user_version")[0][0]


def read_state(repo):
    """Return everything that the state file stores, independent of its format."""
    database = repo.open_project().database
    tables = ("receipts", "counts", "folds", "accepted", "facts")
    journal_rows = [row[:10] for row in run_sql(repo, "SELECT * FROM journal")]
    return (
        {table: run_sql(repo, f"SELECT * FROM {table}") for table in tables},
        journal_rows,
        [journal_file_table.load_file_changes(database, row[1]) for row in journal_rows],
        [proposal_table.get_proposal(database, row[0]) for row in run_sql(repo, "SELECT id FROM proposals")],
    )


def add_large_history(repo, step_count):
    """Append `step_count` format-1 steps, each of which adds one line to a file of 200 kB."""
    data = random.Random(1).randbytes(100_000).hex("\n", 40).encode()
    with closing(sqlite3.connect(repo.root / STATE_PATH)) as connection, connection:
        for index in range(step_count):
            before, data = data, data + b"\nLine %d" % index
            row = (f"large{index}", "", "", "main", 1.0, "person", "Edit", "", 0)
            connection.execute("INSERT INTO journal VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            connection.execute(
                "INSERT INTO journal_files VALUES (?, 'large.md', ?, ?)",
                (row[0], zlib.compress(before, 1), zlib.compress(data, 1)),
            )


def test_migration_preserves_every_row_and_shrinks_a_large_file(released_repo):
    add_large_history(released_repo, 30)
    state_path = released_repo.root / STATE_PATH
    state_path.chmod(0o644)
    expected_state, original_size = read_state(released_repo), state_path.stat().st_size
    assert read_format_version(released_repo) == 1
    migrate_database(released_repo.open_project().database)
    assert read_format_version(released_repo) == 2
    assert read_state(released_repo) == expected_state
    assert state_path.stat().st_size < original_size / 15
    assert state_path.stat().st_mode & 0o777 == 0o600


def test_migrated_and_new_files_have_the_same_schema(released_repo, tmp_path):
    def describe_schema(repo):
        rows = run_sql(repo, "SELECT name, sql FROM sqlite_master")
        return {name: "".join((sql or "").replace("IF NOT EXISTS", "").split()) for name, sql in rows}

    new_repo = Repo(tmp_path / "new").init_git()
    new_repo.propose_change("term", name="Lot", definition="One picking")
    released_repo.list_entries("terms")
    assert describe_schema(released_repo) == describe_schema(new_repo)


def test_kill_during_migration_leaves_one_whole_format(released_repo, tmp_path):
    add_large_history(released_repo, 25)
    expected_state = read_state(released_repo)
    for kill_point in ("CREATE", "ALTER", "60", "150", "DROP TABLE", "COMMIT", "VACUUM"):
        copy = Repo(shutil.copytree(released_repo.root, tmp_path / kill_point))
        result = subprocess.run([sys.executable, "-c", KILL_SCRIPT, kill_point], cwd=copy.root)
        assert result.returncode == -9, kill_point
        assert read_format_version(copy) == (2 if kill_point == "VACUUM" else 1)
        migrate_database(copy.open_project().database)
        assert (read_format_version(copy), read_state(copy)) == (2, expected_state)
        assert (copy.root / STATE_PATH).stat().st_size < 500_000


def submit_prompt(repo, prompt):
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": prompt, "prompt": prompt}
    return repo.run_command("hook", "claude", stdin=json.dumps(payload)).stdout


def test_hook_does_not_migrate_and_loses_no_use_during_a_migration(released_repo):
    assert "Cart" in submit_prompt(released_repo, "the cart, before")
    assert read_format_version(released_repo) == 1
    with released_repo.open_project().database.begin_transaction():  # the lock that a migration holds
        assert "Cart" in submit_prompt(released_repo, "the cart, during")
    assert [item["title"] for item in released_repo.list_entries("queue")] == PENDING_TITLES
    assert read_format_version(released_repo) == 2
    assert released_repo.list_entries("terms")[0]["frequency"] == 2 + 2


def test_hook_serves_unscanned_approvals_as_reviewed_while_a_migration_is_due(released_repo):
    add_large_history(released_repo, 25)
    before = released_repo.read_file("docs/glossary.md")
    after = before.replace("## Order", "## Pallet\n\nA stack of boxes.\n\n## Order")
    assert after != before
    released_repo.write_files({"docs/glossary.md": after})
    row = ("pallet", "", "", "main", 1.0, "person", "Add term: Pallet", "", 0)
    run_sql(released_repo, "INSERT INTO journal VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *row)
    blobs = (zlib.compress(text.encode()) for text in (before, after))
    run_sql(released_repo, "INSERT INTO journal_files VALUES ('pallet', 'docs/glossary.md', ?, ?)", *blobs)
    context = submit_prompt(released_repo, "the pallet")
    assert "A stack of boxes." in context and NOT_REVIEWED not in context
    released_repo.write_files({"docs/glossary.md": after.replace("boxes", "crates")})
    assert NOT_REVIEWED in submit_prompt(released_repo, "the pallet, edited")
    assert read_format_version(released_repo) == 1


def test_locked_file_stays_in_format_1_and_is_readable(released_repo):
    database = StateDatabase(released_repo.open_project().location, 0.01)
    with released_repo.open_project().database.begin_transaction():
        migrate_database(database)
        assert proposal_table.count_pending(database) == len(PENDING_TITLES) - 1
    assert read_format_version(released_repo) == 1


def test_write_migrates_in_its_own_transaction(released_repo):
    released_repo.accept_change("term", name="Lot", definition="One picking")
    assert read_format_version(released_repo) == 2
    assert released_repo.run_json("undo", interactive=True)["ok"]
    assert "Lot" not in [term["name"] for term in released_repo.list_entries("terms")]


def test_damaged_format_1_row_affects_only_its_write(released_repo):
    add_large_history(released_repo, 3)
    run_sql(released_repo, "UPDATE journal_files SET after = x'00ff' WHERE write = 'large1'")
    database = released_repo.open_project().database
    migrate_database(database)
    assert read_format_version(released_repo) == 2
    with pytest.raises(DocuratorError) as error:
        journal_file_table.load_file_changes(database, "large1")
    assert error.value.code == "STATE_DAMAGED"
    for index in (0, 2):
        (change,) = journal_file_table.load_file_changes(database, f"large{index}")
        assert change.after == change.before + b"\nLine %d" % index
