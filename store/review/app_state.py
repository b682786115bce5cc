"""The stored state that the app uses directly: its lock, its theme and the files to watch."""

from contextlib import AbstractContextManager

from docurator.store.project import Project
from docurator.store.storage import fact_table, outbox
from docurator.store.storage.app_lock import AppLock
from docurator.store.storage.database import FILE_NAME
from docurator.store.storage.migration import migrate_database
from docurator.store.workspace.location import ProjectLocation

STATE_FILE_NAME = FILE_NAME
_TOPIC = "app"


def hold_app_lock(project: Project) -> AbstractContextManager[object]:
    """Return a context manager that tells hooks that the app is running."""
    return AppLock(project.location)


def migrate_state(project: Project) -> None:
    """Migrate the state file if that is due. It can take seconds, so call it on a worker thread."""
    migrate_database(project.database)


def get_outbox_directory(location: ProjectLocation) -> str:
    return outbox.get_directory(location)


def load_theme(project: Project) -> object:
    """Return the name of the theme that was last saved, or None."""
    return fact_table.get_facts(project.database, project.location.prefix, _TOPIC).get("theme")


def save_theme(project: Project, name: str) -> None:
    with project.database.begin_transaction(durable=False) as transaction:
        fact_table.put_fact(transaction, project.location.prefix, _TOPIC, "theme", name)
