"""Store recent gate runs, and the evidence that each local stamp acknowledged, in the state database."""

from typing import NamedTuple

from docurator.store.core.errors import DocuratorError
from docurator.store.freshness.model import GateRun
from docurator.store.project import Project
from docurator.store.storage import fact_table
from docurator.store.storage.database import Transaction

_RUNS_TOPIC, _STAMPS_TOPIC = "gate-runs.1", "stamps.1"
_MAX_STORED_RUNS = 10


class StampRecord(NamedTuple):
    """A stamp's date, plus what a date is too coarse to record: HEAD and the evidence fingerprints."""

    day: str
    head: str
    acknowledged_fingerprints: list[str]


def load_gate_runs(project: Project) -> dict[str, list[GateRun]]:
    """Return the recent gate runs by skill id, newest first."""
    facts = fact_table.get_facts(project.database, project.location.scope, _RUNS_TOPIC)
    return {
        skill_id: [GateRun._make((*row[:4], tuple(row[4]), row[5])) for row in rows]
        for skill_id, rows in facts.items()
    }


def record_run(project: Project, skill_id: str, run: GateRun) -> DocuratorError | None:
    """Store `run` for `skill_id`. Return the error if the state database is not writable, else None."""
    scope = project.location.scope
    try:
        with project.database.begin_transaction(durable=False) as transaction:
            previous_runs = fact_table.get_facts(transaction, scope, _RUNS_TOPIC).get(skill_id, [])
            runs = [run, *previous_runs][:_MAX_STORED_RUNS]
            fact_table.put_fact(transaction, scope, _RUNS_TOPIC, skill_id, runs)
    except DocuratorError as error:
        return error
    return None


def load_stamps(project: Project) -> dict[str, StampRecord]:
    """Return, by target id, the latest stamp that has not been undone."""
    values = fact_table.list_write_facts(project.database, project.location.scope, _STAMPS_TOPIC)
    return {target_id: StampRecord(*fields) for target_id, *fields in values}


def record_stamp(
    transaction: Transaction, project: Project, write_id: str, target_id: str, stamp: StampRecord
) -> None:
    fact_table.put_fact(transaction, project.location.scope, _STAMPS_TOPIC, write_id, [target_id, *stamp])
