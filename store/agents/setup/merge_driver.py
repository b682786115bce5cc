"""Register the merge driver: paths in the project's `.gitattributes`, the command in the local git config.

Git gives a path its text merge if the driver is not configured, as in a fresh clone.
"""

import os
import re

from docurator.store.agents.setup.instruction_files import AGENTS_FILE, CLAUDE_FILE, GEMINI_FILE
from docurator.store.markdown.source import Source, Splice
from docurator.store.merging.text_merge import LABEL_OPTIONS
from docurator.store.project import Project
from docurator.store.workspace.git import GitError, run_git
lazy from docurator.store.core.changes import Plan
lazy from docurator.store.sources.decisions.indexes import contains_decisions, list_index_paths
lazy from docurator.store.sources.glossary import page

ATTRIBUTES_PATH = ".gitattributes"
CONFLICT_EXIT_CODE = 3
_ATTRIBUTE = "merge=docurator"
_COMMENT = "# docurator merges these files by entry. Without it, git merges them as text."
_CONFIG_KEY = "merge.docurator.driver"
# Git quotes %P itself. Without the text merge, a failed command would leave "ours" with no conflict markers.
_COMMAND = (
    "docurator merge-driver %O %A %B %L %P >&2 2>/dev/null; "
    f"case $? in 0) ;; {CONFLICT_EXIT_CODE}) exit 1 ;; "
    f"*) git merge-file -q --marker-size=%L {' '.join(LABEL_OPTIONS)} %A %O %B || exit 1 ;; esac"
)


def list_merged_paths(project: Project, new_files: Plan) -> list[str]:
    """Return the paths for the driver, including `new_files`, without those that have another merge rule."""
    if not project.location.git_dir:
        return []
    new_paths = [file.path for file in new_files]
    kinds = ("glossary", "board", "index", "decision_log")
    # The driver would merge the rest of a file like its section.
    section_paths = project.get_section_titles("board") | project.get_section_titles("decision_log")
    paths = [
        path
        for path in (*project.list_paths(*kinds), *new_paths)
        if project.classify_path(path) in kinds and path not in section_paths
    ]
    paths += [path for path in new_paths if path.endswith((".html", "/README.md"))]
    planned_contents = {file.path: file.after for file in new_files}
    rules_paths = {*project.list_paths("rules")} - {AGENTS_FILE, CLAUDE_FILE, GEMINI_FILE}
    paths += rules_paths - project.files.find_ignored_paths(rules_paths)
    paths += [  # `init` can create or delete these.
        path
        for path in (AGENTS_FILE, CLAUDE_FILE, GEMINI_FILE)
        if not os.path.islink(full_path := os.path.join(project.root, path))
        and planned_contents.get(path, os.path.isfile(full_path))
    ]
    for directory in project.list_paths("record_folder"):
        paths += [
            path for path in list_index_paths(project, directory) if not contains_decisions(project, path)
        ]
    for glossary_path in page.load_renderable_glossaries(project):
        page_path = page.get_page_path(glossary_path)
        if project.files.find_path(page_path) and not page.is_foreign(project.read_bytes(page_path)):
            paths.append(page_path)
    git_paths = sorted({project.make_relative_path(project.resolve_path(path)) for path in paths})
    request = "".join(f"{path}\0" for path in git_paths)
    values = run_git(project.location, "check-attr", "-z", "--stdin", "merge", stdin=request).split("\0")[
        2::3
    ]
    return [
        path for path, value in zip(git_paths, values, strict=True) if value in ("unspecified", "docurator")
    ]


def _format_line(path: str) -> str:
    pattern = "/" + re.sub(r"[*?\[\\]", r"\\\g<0>", path)
    if re.search(r'[\s"]', pattern):
        pattern = '"' + re.sub(r'["\\]', r"\\\g<0>", pattern).replace("\n", r"\n") + '"'
    return f"{pattern} {_ATTRIBUTE}"


def add_attributes(source: Source, paths: list[str]) -> bytes:
    """Return `source` with a line for each of `paths`, after the existing lines of the driver."""
    lines = [line for line in (_COMMENT, *map(_format_line, paths)) if line not in source.lines]
    indexes = [index + 1 for index, line in enumerate(source.lines) if line.endswith(f" {_ATTRIBUTE}")]
    index = max(indexes, default=len(source.lines))
    return source.apply_splices(Splice(index, index, lines)) if paths and lines else source.data


def remove_attributes(source: Source) -> bytes:
    line_pattern = re.compile(rf'(?:\S+|".*") {_ATTRIBUTE}|{re.escape(_COMMENT)}')
    return source.apply_splices(
        *(
            Splice(index, index + 1, [])
            for index, line in enumerate(source.lines)
            if line_pattern.fullmatch(line)
        )
    )


def configure_driver(project: Project, plan: Plan, dry_run: bool) -> bool:
    """Make the git config have the command exactly if, after `plan`, a `.gitattributes` file uses it.

    Return whether that is a change.
    """
    location = project.location
    if not location.git_dir:
        return False
    planned_contents = {file.path: file.after for file in plan}
    attributes = planned_contents.get(ATTRIBUTES_PATH, project.read_bytes(ATTRIBUTES_PATH)) or b""
    remove = _ATTRIBUTE.encode() not in attributes
    command = run_git(location, "config", "--local", "--get", _CONFIG_KEY, success_codes=(0, 1)).strip()
    # A user may have edited the command, for example to give the executable's absolute path.
    if bool(command) != remove or (remove and _is_used_by_another_project(project)):
        return False
    if not dry_run:
        arguments = (
            ("--remove-section", "merge.docurator") if remove else ("--replace-all", _CONFIG_KEY, _COMMAND)
        )
        try:
            run_git(location, "config", "--local", *arguments)
        except GitError as error:
            message = f"The files were written, but {_CONFIG_KEY} was not changed: {error.message}"
            raise GitError(message, "Make the git directory writable, and run the command again.") from None
    return True


def _is_used_by_another_project(project: Project) -> bool:
    pathspecs = (f":(top,glob)**/{ATTRIBUTES_PATH}", f":(exclude,literal){ATTRIBUTES_PATH}")
    arguments = ("--no-literal-pathspecs", "grep", "-l", "-F", _ATTRIBUTE, "--", *pathspecs)
    return bool(run_git(project.location, *arguments, success_codes=(0, 1)))
