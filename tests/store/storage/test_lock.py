"""Lock acquisition times out on a single holder, but the timeout resets when the holder changes."""

import itertools
import os
import sqlite3
from contextlib import closing

import pytest

from docurator.store.storage import lock


@pytest.fixture
def lock_path(tmp_path):
    return str(tmp_path / "lock")


def install_fake_clock(monkeypatch, on_tick):
    """Patch `monotonic` so that each call advances one second and passes the time to `on_tick`."""
    seconds = itertools.count()
    monkeypatch.setattr(lock, "monotonic", lambda: on_tick(now := next(seconds)) or now)


def test_acquire_times_out_on_a_single_holder(lock_path, monkeypatch):
    with closing(lock.acquire_lock(lock_path, 5)):
        install_fake_clock(monkeypatch, lambda _: None)
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            lock.acquire_lock(lock_path, 5)


def test_timeout_resets_when_the_lock_holder_changes(lock_path, monkeypatch):
    existing_lock = lock.acquire_lock(lock_path, 5)
    install_fake_clock(
        monkeypatch, lambda now: os.utime(lock_path, (now, now)) if now < 20 else existing_lock.close()
    )
    with closing(lock.acquire_lock(lock_path, 5)) as acquired_lock:
        assert acquired_lock.in_transaction
    assert os.stat(lock_path).st_mtime > 20
