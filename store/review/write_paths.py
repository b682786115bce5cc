"""The paths that docurator is allowed to write."""

import os
from collections.abc import Collection

from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.workspace.file_kinds import AGENT_DOC_DIRECTORY, classify_by_convention
from docurator.store.workspace.location import LOCAL_DIRECTORY


def validate_write_path(project: Project, path: str, allowed_paths: Collection[str] = ()) -> str:
    """Return the real path of `path`. Raise `DocuratorError` if docurator must not write it.

    `allowed_paths` exempts paths from the file kind check, and must never come from a proposal.
    """
    real_path = project.resolve_path(path)
    for name in (path, project.make_relative_path(real_path)):
        parts = [part.rstrip(". ") or part for part in name.lower().replace("\\", "/").split("/")]
        if os.path.isabs(name) or {".git", "..", LOCAL_DIRECTORY, "node_modules"}.intersection(parts):
            raise DocuratorError(
                "NOT_WRITABLE",
                f"{path} is absolute, outside the project or in a reserved directory.",
                "Use a relative path outside .git, .docurator and node_modules.",
            )
        if not (
            classify_by_convention(name)
            or path in allowed_paths
            or (parts[0] == ".intent" and parts[-1].endswith(".json"))
        ):
            pages = {os.path.splitext(glossary)[0] + ".html" for glossary in project.list_paths("glossary")}
            if name not in {*pages, "docs/glossary.html", f"{AGENT_DOC_DIRECTORY}/glossary.html"}:
                raise DocuratorError(
                    "NOT_WRITABLE", f"{name} is not a memory document.", "Use the path of a Markdown file."
                )
    return real_path
