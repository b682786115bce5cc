"""Record the time of each host's last hook call, and its last error."""

import time
from typing import NamedTuple

from docurator.store.sources.snapshot import ProjectSnapshot
from docurator.store.storage import local_files
from docurator.store.workspace.location import ProjectLocation

HOSTS = ("claude", "codex", "gemini", "cursor", "copilot", "opencode")
NAMESPACE = "hooks"  # The subdirectory of the state directory that changes on each hook call.


class HookStatus(NamedTuple):
    """The last hook call of one host. `error` persists until the same event next succeeds."""

    host: str
    fired_at: float = 0.0
    event: str = ""
    error: str = ""
    error_at: float = 0.0
    error_event: str = ""


def _read_status(location: ProjectLocation, host: str) -> HookStatus:
    return HookStatus(**local_files.read_record(location, NAMESPACE, host, HookStatus(host)._asdict()))


def list_hook_statuses(project: ProjectSnapshot) -> list[HookStatus]:
    """Return the status of each host whose hook has run in any worktree, most recent first."""
    statuses = (_read_status(project.location, host) for host in HOSTS)
    return sorted((status for status in statuses if status.fired_at), key=lambda status: -status.fired_at)


def record_hook_status(location: ProjectLocation, host: str, event: str, error: str) -> None:
    """Record a hook call and its `error`, if any.

    `event` is "" if the payload has no event name; any later successful call clears such an error.
    """
    status = _read_status(location, host)._replace(fired_at=time.time(), event=event)
    if error:
        status = status._replace(error=error, error_at=status.fired_at, error_event=event)
    elif status.error_event in (event, ""):
        status = HookStatus(host, status.fired_at, event)
    local_files.write_record(location, NAMESPACE, host, status._asdict())
