"""Tell a session, once, of each instruction that its work has made stale. Nothing here starts an analysis."""

import os
import time
from collections.abc import Iterator

from docurator.store.agents.hosts import HookEvent
from docurator.store.project import Project
from docurator.store.storage import local_files
from docurator.store.storage.claim_summary import ClaimRow, load_claim_summary
lazy from docurator.store.claims.ignored import is_ignored

_NAMESPACE = "sessions"
_MAX_NOTICES = 8  # for one prompt; the others follow with the next


def _iter_stale_rows(project: Project) -> Iterator[tuple[str, ClaimRow]]:
    """Yield the cached broken claims, and the cached paths that have since disappeared, with their keys."""
    for row in load_claim_summary(project.cache):
        path, _, token, target, message, _, _ = row
        if message or not os.path.lexists(os.path.join(project.root, target)):
            yield f"{path}\0{token}", row


class StaleClaimTracker:
    """The stale claims that one session knows of."""

    def __init__(self, project: Project, event: HookEvent) -> None:
        self._project, self._record_name = project, f"{event.host}\0{event.session}\0\0stale claims"

    def record_baseline(self) -> None:
        """Record what is stale when the session starts. That is not its work, and the brief lists it."""
        self._save_record([key for key, _ in _iter_stale_rows(self._project)], time.strftime("%Y-%m-%d"))

    def list_notices(self) -> list[tuple[str, str]]:
        """Return `(key, line)` for each unreported claim, except one that an older, pulled commit broke."""
        rows = dict(_iter_stale_rows(self._project))
        if not rows:
            return []
        known_keys, start_day = self._load_record()
        notices = []
        for key in sorted(rows.keys() - known_keys, key=lambda key: (key.count("/"), key)):
            path, line, token, target, message, replacement, day = rows[key]
            if (day or start_day) < start_day or is_ignored(self._project, path, token):
                continue
            if token in "".join(self._project.read_text(path).split("\n")[line - 1 : line]):
                advice = f" Write `{replacement}` for `{token}`." if replacement else ""
                evidence = message or f"`{target}` no longer exists."
                notices.append((key, f"- `{path}:{line}` {evidence}{advice}"))
        return notices[:_MAX_NOTICES]

    def mark_reported(self, keys: list[str]) -> None:
        if keys:
            known_keys, start_day = self._load_record()
            self._save_record([*known_keys, *keys], start_day)

    def _load_record(self) -> tuple[set[str], str]:
        default = {"known": [], "day": time.strftime("%Y-%m-%d")}
        record = local_files.read_record(self._project.location, _NAMESPACE, self._record_name, default)
        return set(map(str, record["known"])), record["day"]

    def _save_record(self, known_keys: list[str], start_day: str) -> None:
        record = {"known": known_keys, "day": start_day}
        local_files.write_record(self._project.location, _NAMESPACE, self._record_name, record)
