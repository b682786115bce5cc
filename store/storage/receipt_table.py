"""The `receipts` table: the outbox messages that were ingested, so that none is ingested twice."""

from docurator.store.storage.database import Reader, Transaction


def find_receipt(reader: Reader, message_id: str) -> str | None:
    """Return the id of the proposal that `message_id` became, "" for a use, or None if not ingested."""
    rows = reader.fetch_rows("SELECT proposal FROM receipts WHERE id = ?", (message_id,))
    return str(rows[0][0]) if rows else None


def insert_receipt(transaction: Transaction, message_id: str, proposal_id: str) -> None:
    transaction.execute("INSERT INTO receipts VALUES (?, ?)", (message_id, proposal_id))
