"""The journal returns exactly what was stored, and grows with the size of the changes."""

import os
import random

import pytest

from docurator.store.core.changes import Change, FileChange, FileMetadata
from docurator.store.core.proposal import Proposal
from docurator.store.storage import journal_file_table, journal_table, proposal_table
from docurator.store.storage.database import StateDatabase
from docurator.store.workspace.location import locate_project


@pytest.fixture
def database(tmp_path):
    return StateDatabase(locate_project(str(tmp_path)), 10.0)


def record_plan(database, write_id, plan, actor="person"):
    with database.begin_transaction(durable=False) as transaction:
        journal_table.record_write(transaction, write_id, "main", actor, "Edit", "", plan)


def generate_lines(generator, line_count):
    return [generator.randbytes(50).hex() + "\n" for _ in range(line_count)]


@pytest.mark.parametrize("seed", range(3))
def test_every_plan_is_loaded_as_it_was_recorded(database, seed):
    generator = random.Random(seed)
    contents = [None, b"", b"x", b"\xff\x00\r\n", generator.randbytes(5000)]
    metadata = [FileMetadata(), FileMetadata(0o755), FileMetadata(0o600, os.fsdecode(b"../\xff.md"))]
    plans = {}
    for index in range(40):
        original, offset = generator.choice(contents) or b"", generator.randrange(100)
        contents.append(original[:offset] + generator.randbytes(9) + original[offset + 5 :])
        plans[str(index)] = [
            FileChange(path, *generator.choices(contents, k=2), *generator.choices(metadata, k=2))
            for path in generator.sample(["b.md", "a.md", "术语.md"], generator.randrange(4))
        ]
        record_plan(database, str(index), plans[str(index)], generator.choice(["person", "agent"]))
    assert {key: journal_file_table.load_file_changes(database, key) for key in plans} == plans


@pytest.mark.parametrize("line_count", [2_000, 30_000])
def test_small_edits_add_less_than_one_percent_of_the_file_each(database, line_count):
    generator = random.Random(1)
    lines = generate_lines(generator, line_count)
    sizes = []
    for index in range(21):
        before = "".join(lines).encode()
        for _ in range(3):
            lines.insert(generator.randrange(len(lines)), f"Line {index}\n")
        record_plan(database, str(index), [FileChange("a.md", before, "".join(lines).encode())])
        sizes.append(os.path.getsize(database.path))
    assert sizes[-1] - sizes[0] < 20 * len(before) / 100


def test_decided_whole_file_proposals_store_differences_and_reopen_whole(database):
    lines = generate_lines(random.Random(1), 2_000)
    proposals, sizes = [], []
    for index in range(11):
        base = "".join(lines)
        lines.insert(index * 100, f"Zeile {index} ü\n")
        change = Change("edit", "edit", "a.md", {"content": "".join(lines), "why": "A reason"}, base)
        proposals.append(Proposal(f"p-{index}", change, "test", 1.0))
        with database.begin_transaction(durable=False) as transaction:
            proposal_table.insert_proposal(transaction, proposals[-1])
            assert proposal_table.record_verdict(transaction, f"p-{index}", "approved", "")
        sizes.append(os.path.getsize(database.path))
    assert sizes[-1] - sizes[1] < len(base)
    with database.begin_transaction(durable=False) as transaction:
        for proposal in proposals:
            proposal_table.reopen_proposal(transaction, proposal.id)
    assert proposal_table.list_pending(database) == proposals


def test_latest_batch_contains_its_entries_that_are_not_undone(database):
    def list_latest_ids():
        return [entry.id for entry in journal_table.list_latest_batch(database)]

    assert list_latest_ids() == []
    record_plan(database, "single", [])
    with journal_table.record_in_batch("batch"):
        for write_id in ("first", "second", "third"):
            record_plan(database, write_id, [])
    record_plan(database, "log", [], "agent")
    assert list_latest_ids() == ["third", "second", "first"]
    with database.begin_transaction() as transaction:
        journal_table.mark_undone(transaction, "second")
    assert list_latest_ids() == ["third", "first"]
    record_plan(database, "later", [])
    assert list_latest_ids() == ["later"]
