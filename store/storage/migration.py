"""Convert a state file from format 1, which stored two whole copies of a file for every write."""

import os
import zlib

from docurator.store.core.errors import DocuratorError
from docurator.store.storage.database import FILE_NAME, FORMAT_VERSION, StateDatabase, Transaction
lazy from docurator.store.storage import journal_file_table, proposal_table, version_table
lazy from docurator.store.storage.local_files import restrict_permissions
lazy from docurator.store.storage.schema import FORMAT_2_STATEMENTS

_PROBE_TIMEOUT_SECONDS = 0.05
_MIN_RECLAIMED_PAGES = 1000


def migrate_database(database: StateDatabase) -> None:
    """Migrate `database` if that is due, and shrink it. Hooks must not call this: it can take seconds.

    Do nothing if the file is locked or read-only: format 1 stays usable, and a later call tries again.
    """
    try:
        with StateDatabase(database.location, _PROBE_TIMEOUT_SECONDS).begin_read() as transaction:
            is_migration_due = transaction.format_version < FORMAT_VERSION
            query = "SELECT freelist_count, page_count FROM pragma_freelist_count, pragma_page_count"
            free_pages, total_pages = next(iter(transaction.fetch_rows(query)), (0, 0))
        if is_migration_due:
            with database.begin_transaction() as transaction:
                migrate_tables(transaction)
        # The second condition covers a process that was killed between the migration and this step.
        if is_migration_due or free_pages > max(total_pages // 2, _MIN_RECLAIMED_PAGES):
            database.compact_file()
    except DocuratorError as error:
        if error.code not in ("STATE_BUSY", "STATE_UNWRITABLE"):
            raise


def migrate_tables(transaction: Transaction) -> None:
    """Bring the tables to the current format within `transaction`, if they are in format 1."""
    if transaction.format_version == FORMAT_VERSION:
        return
    transaction.execute(
        "PRAGMA secure_delete = OFF"
    )  # overwriting the old rows would hold them all in memory
    for statement in FORMAT_2_STATEMENTS:
        transaction.execute(statement)
    transaction.format_version = FORMAT_VERSION
    file_rows = transaction.fetch_rows(
        "SELECT journal_files.rowid, coalesce(root, ''), path"
        " FROM journal_files LEFT JOIN journal ON write = id ORDER BY journal_files.rowid"
    )
    for row_id, root, path in file_rows:
        (blobs,) = transaction.fetch_rows(
            "SELECT before, after FROM journal_files WHERE rowid = ?", (row_id,)
        )
        chain = journal_file_table.make_chain_name(root, path)
        before_id, after_id = (_migrate_blob(transaction, chain, blob) for blob in blobs)
        transaction.execute(
            "INSERT INTO file_changes (write, path, before_version, after_version)"
            " SELECT write, path, ?, ? FROM journal_files WHERE rowid = ?",
            (before_id, after_id, row_id),
        )
    transaction.execute("DROP TABLE journal_files")
    transaction.execute("DROP INDEX IF EXISTS proposals_by_status")
    proposal_table.compact_decided(transaction)
    location = transaction.location
    restrict_permissions(os.path.join(location.state_dir, FILE_NAME), location.root)


def _migrate_blob(transaction: Transaction, chain: str, blob: bytes | None) -> int | None:
    if blob is None:
        return None
    try:
        data = zlib.decompress(blob)
    except zlib.error, TypeError:  # Keep it as a damaged version: only the undo of this write then fails.
        return version_table.insert_frame(transaction, "damaged", blob)
    return version_table.store_version(transaction, chain, data)
