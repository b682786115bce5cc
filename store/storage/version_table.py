"""The `versions` table: successive contents of a file, at the cost of their differences.

The versions of one file form a chain. The newest is stored whole, and each older one as a Zstandard frame
whose dictionary is its successor. A recent version is therefore cheap to load, however long the chain is.
"""

import sys
from collections.abc import Collection
lazy from compression import zstd
lazy from importlib.util import find_spec

from docurator.store.core.errors import DocuratorError
from docurator.store.storage.database import Transaction

_MIN_WINDOW_LOG, _MAX_WINDOW_LOG = 10, 27  # the range that a decompressor accepts by default
_DICTIONARY_PADDING = bytes(8)  # the minimum size of a dictionary


def require_compression() -> None:
    """Raise `DocuratorError` if this Python was built without its optional Zstandard module."""
    if not find_spec("_zstd"):
        raise DocuratorError(
            "PYTHON_UNSUPPORTED",
            f"{sys.executable} was built without compression.zstd, which the undo journal requires.",
            "Install docurator with a Python that has it, or rebuild Python with the libzstd headers.",
        )


def _make_prefix(successor: bytes | None) -> tuple[zstd.ZstdDict, int] | None:
    if successor is None:
        return None
    return zstd.ZstdDict(_DICTIONARY_PADDING + successor, is_raw=True).as_prefix


def _compress_version(data: bytes, successor: bytes | None) -> bytes:
    require_compression()
    window_log = (len(data) + len(successor or b"")).bit_length()
    options: dict[int, int] = {
        zstd.CompressionParameter.compression_level: 1,
        zstd.CompressionParameter.window_log: min(max(window_log, _MIN_WINDOW_LOG), _MAX_WINDOW_LOG),
        zstd.CompressionParameter.enable_long_distance_matching: True,
        zstd.CompressionParameter.checksum_flag: True,
    }
    return zstd.compress(data, options=options, zstd_dict=_make_prefix(successor))


def _decompress_version(frame: bytes, successor: bytes | None) -> bytes | None:
    """Return the content of `frame`, or None if it is damaged."""
    require_compression()
    try:
        return zstd.decompress(frame, _make_prefix(successor))
    except zstd.ZstdError, TypeError:
        return None


def store_version(transaction: Transaction, chain: str, data: bytes) -> int:
    """Make `data` the newest version in `chain` and return its id."""
    query = "SELECT id, data FROM versions WHERE chain = ? ORDER BY id DESC LIMIT 1"
    for previous_id, frame in transaction.fetch_rows(query, (chain,)):
        previous_data = _decompress_version(frame, None)
        if previous_data == data:
            return int(previous_id)
        if previous_data is not None:
            delta = _compress_version(previous_data, data)
            # An UPDATE that shrinks the row would leave its page almost empty.
            transaction.execute("DELETE FROM versions WHERE id = ?", (previous_id,))
            transaction.execute("INSERT INTO versions VALUES (?, ?, 1, ?)", (previous_id, chain, delta))
    return insert_frame(transaction, chain, _compress_version(data, None))


def insert_frame(transaction: Transaction, chain: str, frame: object) -> int:
    """Append `frame` to `chain` without decoding it, and return its id."""
    insert = "INSERT INTO versions VALUES (NULL, ?, 0, ?) RETURNING id"
    return int(transaction.fetch_rows(insert, (chain, frame))[0][0])


def load_versions(transaction: Transaction, version_ids: Collection[int]) -> dict[int, bytes]:
    """Return the content of each of `version_ids`, reading every chain once. Omit damaged versions."""
    requested_ids = set(version_ids)
    oldest_id_by_chain = {
        chain: version_id
        for version_id in sorted(requested_ids, reverse=True)
        for (chain,) in transaction.fetch_rows("SELECT chain FROM versions WHERE id = ?", (version_id,))
    }
    contents = {}
    query = "SELECT id, is_delta, data FROM versions WHERE chain = ? AND id >= ? ORDER BY id DESC"
    for chain, oldest_id in oldest_id_by_chain.items():
        data = None
        for version_id, is_delta, frame in transaction.fetch_rows(query, (chain, oldest_id)):
            data = _decompress_version(frame, data if is_delta else None)
            if data is not None and version_id in requested_ids:
                contents[version_id] = data
    return contents
