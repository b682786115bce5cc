"""The commands that the user has allowed, stored outside the repository so that it cannot add any."""

import hashlib
import json
import os

from docurator.store.core.errors import DocuratorError
from docurator.store.storage.local_files import write_private_file
from docurator.store.workspace.location import ProjectLocation

FORMAT_VERSION = 1


def _get_allowlist_directory() -> str:
    configured_directory = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_STATE_HOME", "")
    state_directory = (
        configured_directory
        if os.path.isabs(configured_directory)
        else os.path.expanduser(os.path.join("~", ".local", "state"))
    )
    return os.path.join(state_directory, "docurator", "allowed")


def _build_record(location: ProjectLocation, command: str) -> tuple[str, str]:
    """Return the path and JSON content of the allowlist record for `command`.

    Each command has its own file, so that two processes never update one list. Worktrees share records.
    """
    project_path = os.path.join(location.common_dir or location.root, location.prefix)
    text = json.dumps({"format": FORMAT_VERSION, "project": project_path, "command": command})
    return os.path.join(_get_allowlist_directory(), hashlib.sha256(text.encode()).hexdigest() + ".json"), text


def is_allowed(location: ProjectLocation, command: str) -> bool:
    """Return whether the user has allowed exactly `command` in the project at `location`."""
    return os.path.isfile(_build_record(location, command)[0])


def allow_command(location: ProjectLocation, command: str) -> None:
    path, text = _build_record(location, command)
    try:
        os.makedirs(_get_allowlist_directory(), mode=0o700, exist_ok=True)
        write_private_file(path, f"{text}\n".encode())
    except OSError as error:
        message = f"The permission cannot be saved in {_get_allowlist_directory()}: {error.strerror}."
        raise DocuratorError(
            "WRITE_FAILED", message, "Check the directory's permissions, or use --run."
        ) from None
