"""Cache a result until HEAD, or a file that the result depends on, changes. A hit starts no git process."""

import os
from collections.abc import Callable
from typing import Any

from docurator.store.sources.snapshot import ProjectSnapshot
from docurator.store.workspace.branch import get_branch


def load_or_compute(
    snapshot: ProjectSnapshot,
    name: str,
    key: object,
    compute: Callable[[], tuple[Any, list[str] | None]],
    is_complete: Callable[[Any], bool] = lambda _: True,
    *,
    reads_history: bool = True,
) -> Any:
    """Return the plain data cached under `name` and `key`, or else the first value of `compute()`.

    Its second value lists the paths that the data depends on, or is None if the data must not be cached.
    Cached data that is still valid is passed to `is_complete`, and computed again if that returns false.
    Unless `reads_history`, the data stays valid when HEAD moves.
    """
    cache = snapshot.cache
    head_signature = cache.compute_signature(_list_head_files(snapshot) if reads_history else [])
    cached = cache.get_entry(name)
    if (
        cached
        and cached[0][:2] == (head_signature, key)
        and cached[0][2] == cache.compute_signature(cached[0][3])
        and is_complete(cached[1])
    ):
        return cached[1]
    value, dependencies = compute()
    signature = (
        None if head_signature is None or dependencies is None else cache.compute_signature(dependencies)
    )
    if signature is not None:
        cache.put_entry(name, (head_signature, key, signature, dependencies), value)
    return value


def _list_head_files(snapshot: ProjectSnapshot) -> list[str]:
    """Return files of which at least one changes whenever HEAD does, to avoid starting git."""
    location = snapshot.location
    if not location.git_dir:
        return []
    common_files = ["packed-refs", "shallow", "reftable/tables.list", "info/exclude"]
    if not os.path.isdir(os.path.join(location.common_dir, "reftable")) and (branch := get_branch(location)):
        common_files.append(f"refs/heads/{branch}")
    files = [os.path.join(location.common_dir, name) for name in common_files]
    files += [os.path.join(location.git_dir, name) for name in ("HEAD", "reftable/tables.list")]
    return [os.path.relpath(file, location.root) for file in files]
