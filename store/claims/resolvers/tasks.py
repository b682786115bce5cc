"""Resolve task names against the task files of their runner."""

import posixpath
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import groupby

from docurator.store.claims.code_search import Removal
from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.extraction.tokens import PLACEHOLDER, has_file_extension
from docurator.store.claims.manifests.tasks import RUNNERS, Tasks, find_task, parse_tasks
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.resolvers.paths import list_base_directories
from docurator.store.claims.resolvers.symbol_renames import find_new_name, list_removed_sources

_MAX_FORMER_FILES = 40
_SAMPLE_COUNT = 12  # versions per task file
_CATCH_ALL_RULE = re.compile(r"(?m)^(?:%|\.DEFAULT) *:(?!=|\s+@(?::|true)$)")  # unless it does nothing
_INCLUDED_NAME = re.compile(r"(?m)^-?include +\$\S*/([\w.-]+\.mk)\s*$")  # below a variable directory
# Make syntax that defines targets which the parser cannot see.
_GENERATED_TARGETS = re.compile(
    rf"{_CATCH_ALL_RULE.pattern}|^\$[({{]\w+[)}}] *:(?!=)|\$\(eval|^-?include +.*\$|^includes:|^import\b"
)
_INCLUDE_LINE = re.compile(r"(?m)^\W{0,4}(?:includes?|import|mod|taskfile)\b.*")
_PLUGIN_TASK = re.compile(r"build|install|release|test|spec|clean|check|run|jar|assemble|(?:db|assets):.*")
# In `pnpm NAME`, such a name is a script, rather than a built-in subcommand or an installed program.
_SCRIPT_NAME = re.compile(
    r"(?:build|check|clean|dev|docs|e2e|fmt|format|generate|lint|new|test|type-?check)(?:[-:].+)?|.+:.+"
)
_PROGRAM_BY_RUNNER = frozendict(make="make", just="just", task="task", mise="mise run")


class _TaskFiles:
    """The current and former task files of one runner."""

    def __init__(self, context: ResolutionContext, runner: str) -> None:
        self.runner, self._context = runner, context
        pattern, repository = RUNNERS[runner].file_pattern, context.repository
        self.former_paths = [path for path in context.history.list_paths() if pattern.search(path)]
        self.texts = {path: repository.read_text(path) for path in repository.files if pattern.search(path)}
        self.tasks = {path: self.parse(path, text) for path, text in self.texts.items()}

    def parse(self, path: str, text: str | None) -> Tasks:
        return parse_tasks(self.runner, path, text or "") or {}

    def find_definition(self, name: str, directories: list[str]) -> str:
        """Return a file that defines `name`, preferably in one of `directories`; "" if there is none."""
        paths = [path for path, tasks in self.tasks.items() if find_task(self.runner, tasks, name)]
        return min(paths, key=lambda path: _rank_path(path, directories), default="")

    def is_delegating(self, directories: list[str]) -> bool:
        """Return whether a Makefile in `directories` takes its targets from outside the repository."""
        for path, text in self.texts.items() if self.runner == "make" else ():
            if text and posixpath.dirname(path) in directories:
                names = _INCLUDED_NAME.findall(text)
                if _CATCH_ALL_RULE.search(text) or not all(
                    map(self._context.repository.find_by_suffix, names)
                ):
                    return True
        return False

    def is_unreadable(self, directories: list[str]) -> bool:
        return any(
            text is None or parse_tasks(self.runner, path, text) is None
            for path, text in self.texts.items()
            if posixpath.dirname(path) in directories
        )


def _rank_path(path: str, directories: list[str]) -> tuple[int, int]:
    directory = posixpath.dirname(path)
    return directories.index(directory) if directory in directories else len(directories), path.count("/")


def resolve_tasks(context: ResolutionContext, claims: list[Claim]) -> Iterator[ClaimResult]:
    for runner, runner_claims in groupby(sorted(claims, key=lambda c: c.owner), lambda c: c.owner):
        files = _TaskFiles(context, runner)
        for claim in runner_claims:
            if result := _resolve_task(context, files, claim):
                yield result


def _resolve_task(context: ResolutionContext, files: _TaskFiles, claim: Claim) -> ClaimResult | None:
    directories = [posixpath.normpath(base).removesuffix(".") for base in list_base_directories(claim)]
    if claim.directory and not any(context.history.has_path(path) for path in directories if path):
        return None
    if path := files.find_definition(claim.name, directories):
        result = _check_own_task_file(context, files, claim, directories, path)
        return result or ClaimResult(claim, "holds", target=path)
    if claim.owner == "make" and claim.name.endswith(".log"):
        return None  # Automake derives it from a test's file
    if claim.owner in ("rake", "gradle") and _PLUGIN_TASK.fullmatch(claim.name):
        return None
    if files.is_unreadable(directories) or (claim.syntax == "text" and claim.name in context.programs):
        return None
    removals = [
        (change[0], path, *change[1:])
        for path in sorted(files.former_paths, key=lambda path: _rank_path(path, directories))[
            :_MAX_FORMER_FILES
        ]
        if (change := _find_removing_change(context, files, path, claim))
    ]
    if not removals:
        return _check_undefined_task(context, files, claim, directories)
    commit, path, old_tasks, new_tasks = max(removals, key=lambda r: context.history.get_order(r[0]))
    if not context.is_written_before(claim, commit) and (
        claim.is_hedged
        or claim.is_example
        or claim.syntax == "text"
        or posixpath.dirname(path) not in directories
    ):
        return None
    if commit is not None and (
        _is_moved_to_unknown_file(context, files, claim.name, commit) or files.is_delegating(directories)
    ):
        return None
    noun, when = RUNNERS[claim.owner].noun, context.describe_commit(commit)
    summary = f"{posixpath.basename(path)} dropped {claim.name}"
    if new_name := _find_new_name(context, files, claim, Removal(commit, [path]), old_tasks, new_tasks):
        message = f"`{path}` renamed the {noun} `{claim.name}` to `{new_name}` {when}."
        return context.build_result(claim, "target", message, summary, commit, path, replacement=new_name)
    if path in files.tasks:
        message = f"`{path}` dropped the {noun} `{claim.name}` {when}."
        return context.build_result(claim, "target", message, summary, commit, path)
    message = f"`{path}`, which defined the {noun} `{claim.name}`, was deleted {when}."
    claim, replacement = _find_new_runner(context, claim, path)
    return context.build_result(claim, "target", message, summary, commit, path, replacement=replacement)


def _is_moved_to_unknown_file(context: ResolutionContext, files: _TaskFiles, name: str, commit: int) -> bool:
    """Return whether `commit` defined `name` in a file that a task file includes under an unusual name."""
    repository, history = context.repository, context.history
    definition = re.compile(rf"""(?m)^[ \["']{{0,4}}{re.escape(name)}["']?[\]:]""")
    includes = "\n".join(_INCLUDE_LINE.findall("\n".join(filter(None, files.texts.values()))))
    return any(
        definition.search(repository.read_text(path) or "")
        for path in (history.paths_by_commit[commit] if includes else ())
        if path in repository.files and path not in files.texts and path.partition("/")[0] in includes
    )


def _check_own_task_file(
    context: ResolutionContext, files: _TaskFiles, claim: Claim, directories: list[str], other_path: str
) -> ClaimResult | None:
    """Return a doubtful result if the file that the command reads dropped a task that `other_path` has."""
    other_directory, name = posixpath.split(other_path)
    if (
        claim.owner not in ("make", "just", "package")
        or name not in ("Makefile", "justfile", "package.json")
        or other_directory in directories
        or claim.is_example
        or not re.fullmatch(rf"\w+ (?:run )?{re.escape(claim.token)}", claim.command)
        or posixpath.basename(other_directory) in context.get_line(claim)
    ):
        return None
    paths = (posixpath.join(directory, name) for directory in directories)
    path = next((path for path in paths if path in files.texts), "")
    if not path or _GENERATED_TARGETS.search(files.texts[path] or "") or files.is_unreadable(directories):
        return None
    old_tasks = files.parse(path, context.repository.read_at_commit(context.find_origin(claim), path))
    change = _find_removing_change(context, files, path, claim) if claim.name in old_tasks else None
    if not change:
        return None
    noun, when = RUNNERS[claim.owner].noun, context.describe_commit(change[0])
    message = f"`{path}` dropped the {noun} `{claim.name}` {when}; `{other_path}` has one of that name."
    summary = f"{name} dropped {claim.name}"
    return context.build_result(claim, "target", message, summary, change[0], path, verdict="doubtful")


def _find_removing_change(
    context: ResolutionContext, files: _TaskFiles, path: str, claim: Claim
) -> tuple[int | None, Tasks, Tasks] | None:
    """Return the commit that removed the task of `claim` from `path`, with the tasks before and after.

    The task is looked for in the version that the claim's author saw, and in a sample of the others.
    """
    repository, name = context.repository, claim.name
    commits = [change.commit for change in context.history.list_changes(path)]
    definition = re.compile(rf"(?<![\w-]){re.escape(name.rpartition(':')[2])}(?![\w-])")

    def read_tasks(index: int) -> Tasks:
        return files.parse(path, repository.read_at_commit(commits[index], path))

    def has_task(index: int) -> bool:
        text = repository.read_at_commit(commits[index], path)
        return bool(
            text and definition.search(f"{text} {path}") and find_task(files.runner, read_tasks(index), name)
        )

    indexes = {bisect_right(commits, context.history.get_order(context.find_origin(claim))) - 1}
    if claim.syntax == "command":
        indexes.update(range(0, len(commits), len(commits) // _SAMPLE_COUNT + 1))
    start = next((index for index in sorted(indexes - {-1}, reverse=True) if has_task(index)), None)
    if start is None:
        return None
    end = bisect_left(range(len(commits)), True, start, key=lambda index: not has_task(index))
    if end < len(commits):
        return commits[end], read_tasks(end - 1), read_tasks(end)
    is_uncommitted = path in repository.uncommitted_deletions or repository.files.get(path) == ""
    return (None, read_tasks(end - 1), files.tasks.get(path, {})) if is_uncommitted else None


def _find_new_name(
    context: ResolutionContext,
    files: _TaskFiles,
    claim: Claim,
    removal: Removal,
    old_tasks: Tasks,
    new_tasks: Tasks,
) -> str:
    """Return the task that `removal` added with the same body or in place of the old one in its callers."""
    body = _normalize_body(old_tasks.get(claim.name, ""))
    added_names = [name for name in new_tasks if name not in old_tasks]
    names = [name for name in added_names if body and _normalize_body(new_tasks[name]) == body]
    if not names and added_names:
        callers = list_removed_sources(context.repository, claim.name, removal)
        new_name = find_new_name(
            claim.name, [caller for caller in callers if caller.path not in removal.paths]
        )
        names = [name for name in added_names if name == new_name]
    return names[0] if len(names) == 1 and files.find_definition(names[0], []) else ""


def _normalize_body(body: str) -> list[str]:
    """Return the words of `body`, without the directories of its files: a commit may move those too."""
    return [posixpath.basename(word) if has_file_extension(word) else word for word in body.split()]


def _find_new_runner(context: ResolutionContext, claim: Claim, old_path: str) -> tuple[Claim, str | None]:
    """If another runner defines the task beside the deleted `old_path`, widen `claim` to the program."""
    program = _PROGRAM_BY_RUNNER.get(claim.owner, "")
    command, directory = f"{program} {claim.token}", posixpath.dirname(old_path)
    if not program or claim.command != command:
        return claim, None
    for runner, new_program in _PROGRAM_BY_RUNNER.items():
        path = _TaskFiles(context, runner).find_definition(claim.name, [directory])
        if path and posixpath.dirname(path) == directory:
            return claim._replace(
                column=claim.column - len(program) - 1, token=command
            ), f"{new_program} {claim.token}"
    return claim, None


def _check_undefined_task(
    context: ResolutionContext, files: _TaskFiles, claim: Claim, directories: list[str]
) -> ClaimResult | None:
    runner = RUNNERS[claim.owner]
    is_task = claim.syntax == "command" or (
        claim.command and claim.owner == "package" and _SCRIPT_NAME.fullmatch(claim.name)
    )
    if not (runner.is_exhaustive and is_task) or claim.is_example or claim.is_hedged:
        return None
    paths = [path for path in files.texts if posixpath.dirname(path) in directories]
    if (
        (not paths and (files.former_paths or files.texts or claim.syntax != "command"))
        or PLACEHOLDER.search(claim.name)
        or re.search(r"[./]", claim.name)
    ):
        return None
    if any(_GENERATED_TARGETS.search(text or "") for text in files.texts.values()):
        return None
    description = f"The {runner.noun} `{claim.name}`"
    return context.build_absence_result(claim, description, f"{claim.name} is not defined")._replace(
        target="".join(paths[:1])
    )
