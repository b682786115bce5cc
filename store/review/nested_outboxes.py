"""Move the messages that a sandboxed agent left in a subdirectory's outbox to the project's outbox."""

import os
import posixpath
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.workspace.location import LOCAL_DIRECTORY, ProjectLocation, locate_project
lazy from docurator.store.core.proposal import deserialize_proposal, serialize_proposal
lazy from docurator.store.review.worktrees import list_other_worktrees
lazy from docurator.store.storage import outbox
lazy from docurator.store.workspace.branch import get_branch


def adopt_all_outboxes(project: Project) -> None:
    """Search every listed directory of every worktree."""
    for worktree in (project, *list_other_worktrees(project)):
        with suppress(DocuratorError):  # The scan reports a worktree that cannot be listed.
            _adopt_outboxes(worktree.location, worktree.list_paths("directory"))


def adopt_ancestor_outboxes(location: ProjectLocation, directory: str) -> None:
    """Search the absolute path `directory` and its ancestors below the root."""
    parts = os.path.relpath(os.path.realpath(directory), location.root).split(os.sep)
    _adopt_outboxes(location, ("/".join(parts[: index + 1]) for index in range(len(parts))))


def _adopt_outboxes(location: ProjectLocation, directories: Iterable[str]) -> None:
    for directory in directories:
        if directory in ("", ".") or not os.access(f"{location.root}/{directory}/{LOCAL_DIRECTORY}", os.W_OK):
            continue
        nested_location = location._replace(root=os.path.normpath(os.path.join(location.root, directory)))
        if locate_project(nested_location.root) != location:  # Another project owns that outbox.
            continue
        with suppress(OSError):  # In a sandbox, the messages stay until a hook or the app moves them.
            for message in outbox.list_messages(nested_location):
                if not message.error:
                    outbox.write_message(
                        location, message.id, message.topic, _rebase_body(location, directory, message)
                    )
                    os.remove(message.path)
            outbox.remove_empty_outbox(nested_location)


def _rebase_body(location: ProjectLocation, directory: str, message: outbox.Message) -> dict[str, Any]:
    """Return the body of `message`, with the worktree and path that it would have had from the root."""
    if message.is_rooted:
        return message.body
    try:
        proposal = deserialize_proposal(message.body)
    except ValueError:  # It reports uses, or the queue will report it as damaged.
        return message.body
    change = proposal.change
    if path := change.fields.get("path"):
        rooted_path = posixpath.normpath(posixpath.join(directory, path))
        title = rooted_path if change.title == path else change.title
        change = change._replace(title=title, fields={**change.fields, "path": rooted_path})
    return serialize_proposal(
        proposal._replace(change=change, worktree=location.worktree, branch=get_branch(location))
    )
