"""Decide whether the app offers the import. Only the existence of the hosts' stores is checked."""

import os

from docurator.store.project import Project
from docurator.store.sessions.readers import claude, codex, gemini, opencode
from docurator.store.storage import fact_table
from docurator.store.storage.import_table import IMPORT_TOPIC


def take_import_offer(project: Project) -> bool:
    """Return True at most once for a project, and never after an import."""
    scope = project.location.prefix
    has_store = any(os.path.exists(reader.get_store_path()) for reader in (claude, codex, gemini, opencode))
    if not has_store or fact_table.get_facts(project.database, scope, IMPORT_TOPIC):
        return False
    with project.database.begin_transaction(durable=False) as transaction:
        fact_table.put_fact(transaction, scope, IMPORT_TOPIC, "offered", True)
    return True
