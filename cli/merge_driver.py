"""The entry point of the git merge driver: `docurator merge-driver BASE OURS THEIRS MARKER_SIZE PATH`.

Exit code 0 means merged and `CONFLICT_EXIT_CODE` means that OURS has conflict markers. After any other exit
code OURS is unchanged, and the command that `init` registered runs git's text merge.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

from docurator.store.agents.setup.merge_driver import CONFLICT_EXIT_CODE
from docurator.store.core.actor import Actor
from docurator.store.core.errors import DocuratorError
from docurator.store.merging.driver import merge_file
from docurator.store.merging.text_merge import UnsupportedMergeError, Versions
from docurator.store.project import Project
from docurator.store.review.acceptance.merges import record_combined_lines
from docurator.store.workspace.atomic import stage_file
from docurator.store.workspace.location import locate_project


def run_merge_driver(arguments: list[str]) -> int:
    if len(arguments) != 5 or not arguments[3].isdecimal():
        print("usage: docurator merge-driver BASE OURS THEIRS MARKER_SIZE PATH", file=sys.stderr)
        return 2
    *version_paths, marker_size, git_path = arguments
    project = Project(locate_project(os.path.dirname(git_path) or os.curdir), Actor.HOOK)
    project.layout_loader.may_walk = False
    try:
        contents = Versions(*(Path(path).read_bytes() for path in version_paths))
        path = project.make_relative_path(os.path.abspath(git_path))
        result = merge_file(project, path, contents, int(marker_size))
        if not result.has_conflict:
            base, *sides = (data.decode() for data in contents)
            with suppress(DocuratorError):  # without the record, the combined lines are queued for review
                record_combined_lines(project, path, base, sides, result.data.decode())
        output_path = os.path.abspath(version_paths[1])
        os.replace(stage_file(output_path, result.data, "merge"), output_path)
    except UnsupportedMergeError, DocuratorError, UnicodeDecodeError, OSError:
        return 1
    if result.has_conflict and path.endswith(".html"):
        print("docurator: resolve the glossary, then run `docurator sync` to regenerate its page.")
    return CONFLICT_EXIT_CODE if result.has_conflict else 0
