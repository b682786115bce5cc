"""Read where work stands in the other worktrees."""

from contextlib import suppress
from typing import NamedTuple

from docurator.store.core.entries import BoardItem
from docurator.store.core.errors import DocuratorError
from docurator.store.history.work_status import BlockedItem, get_work_status
from docurator.store.project import Project
from docurator.store.review.worktrees import get_worktree_label, list_other_worktrees


class WorktreeStatus(NamedTuple):
    """`waiting` omits the items that this worktree's board has too."""

    branch: str
    root: str
    latest_log: BoardItem | None
    waiting: list[BlockedItem]


def list_worktree_statuses(project: Project) -> list[WorktreeStatus]:
    """Return the status of each other worktree that has a log line or a waiting item, newest log first."""
    statuses = []
    for worktree in list_other_worktrees(project):
        with suppress(DocuratorError):
            local_texts = {blocked.item.text for blocked in get_work_status(project).waiting}
            work_status = get_work_status(worktree)
            waiting = [blocked for blocked in work_status.waiting if blocked.item.text not in local_texts]
            if work_status.log or waiting:
                latest_log = next(iter(work_status.log), None)
                statuses.append(
                    WorktreeStatus(get_worktree_label(worktree), worktree.root, latest_log, waiting)
                )
    return sorted(
        statuses, key=lambda status: status.latest_log.date if status.latest_log else "", reverse=True
    )
