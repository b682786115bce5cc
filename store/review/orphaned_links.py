"""Plan the removal of the symbolic links whose memory files a plan deletes."""

import os

from docurator.store.core.changes import FileChange, FileMetadata, Plan
from docurator.store.project import Project
from docurator.store.review.file_writes import get_entry_path


def plan_link_removals(project: Project, plan: Plan) -> Plan:
    """Return a deletion for each link to a file that `plan` deletes, or to a directory that it empties."""
    deleted_paths = {get_entry_path(project, file.path) for file in plan if file.after is None}
    removals = {}
    for path in project.list_paths("alias") if deleted_paths else ():
        if project.resolve_path(path) not in deleted_paths:
            continue
        while path and not os.path.islink(os.path.join(project.root, path)):
            path = path.rpartition("/")[0]
        # A link to all skills, such as `.claude/skills`, stays when its last skill is deleted.
        real_path = project.resolve_path(path)
        if path and {real_path, os.path.join(real_path, "SKILL.md")} & deleted_paths:
            content = project.read_bytes(path) if real_path in deleted_paths else None
            link_target = os.readlink(os.path.join(project.root, path))
            removals[path] = FileChange(path, content, None, FileMetadata(None, link_target))
    return [*removals.values()]
