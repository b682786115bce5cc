"""Watch the memory files, the queue and the git branch for changes.

Directories are watched non-recursively. Files are never watched directly, because many editors save by
renaming.
"""

import os
import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

lazy import watchfiles

from docurator.store.agents.hook_status import NAMESPACE
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.review import app_state
from docurator.store.review.worktrees import list_other_worktrees
from docurator.store.workspace.file_kinds import MARKDOWN_EXTENSIONS, SETTING_BY_KIND, classify_by_convention
from docurator.store.workspace.location import BASELINE_FILE, SETTINGS_FILE, ProjectLocation
from docurator.store.workspace.pointers import POINTER_FILES

# Change topics. A topic is one of these constants or the name of a `paths.*` setting.
STATE, HOOKS, GIT, LAYOUT = "state", "hooks", "git", "layout"
INTENTS, DOCUMENT, OTHER_WORKTREE = "intents", "document", "other worktree"
DirectorySet = frozenset[tuple[str, int, int]]
_GIT_FILES = ("HEAD", "MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "worktrees", "logs")
_MAX_DEPENDENCY_DIRECTORIES = 2000  # in addition to the memory directories
_MAX_SOURCE_DIRECTORIES = 1000
# watchfiles wakes once per step, which dominates idle CPU usage
_STEP_MS, _MAX_BATCH_MS = 16, 120


def list_watch_directories(project: Project, dependency_paths: Iterable[str]) -> DirectorySet:
    """Return (path, device, inode) for each directory to watch.

    The device and inode distinguish a directory from one that was recreated at the same path.
    """
    location, dependency_directories = (
        project.location,
        {path.rpartition("/")[0] for path in dependency_paths},
    )
    relative_directories = [
        "",
        *sorted(dependency_directories, key=len)[:_MAX_DEPENDENCY_DIRECTORIES],
        ".intent",
        *(f".intent/{kind}" for kind in ("intents", "snaps", "decisions")),
    ]
    with suppress(DocuratorError):
        relative_directories += project.list_paths("folder")
        # the shallowest other directories, where new memory files are most likely to appear
        relative_directories += project.list_paths("directory")[:_MAX_SOURCE_DIRECTORIES]
        memory_paths = project.list_paths(*SETTING_BY_KIND)
        relative_directories += {path.rpartition("/")[0] for path in memory_paths}
    directories = {os.path.normpath(os.path.join(location.root, path)) for path in relative_directories}
    directories |= {location.state_dir, os.path.join(location.state_dir, NAMESPACE)}
    for worktree in location.list_worktrees().values():
        directories |= {worktree.root, worktree.local_dir, app_state.get_outbox_directory(worktree)}
    for other in list_other_worktrees(project):
        with suppress(DocuratorError):
            entry_paths = other.list_paths("glossary", "record", "decision_log", "board")
            directories |= {os.path.dirname(os.path.join(other.root, path)) for path in entry_paths}
    if location.git_dir:
        directories |= {location.git_dir, location.common_dir, os.path.join(location.git_dir, "logs")}
        directories.add(os.path.join(location.common_dir, "worktrees"))
    identities = set()
    for directory in directories:
        with suppress(OSError):
            stat_result = os.stat(directory)
            identities.add((directory, stat_result.st_dev, stat_result.st_ino))
    return frozenset(identities)


def classify_change(location: ProjectLocation, file_path: str, dependency_paths: Collection[str]) -> str:
    """Return the topic of a change to `file_path`.

    Return "" for the cache, lock files, and source files that are not in `dependency_paths`.
    """
    directory, name = os.path.split(file_path)
    if os.path.join(location.state_dir, NAMESPACE) in (file_path, directory):
        return HOOKS
    if name == ".docurator" and directory.startswith(os.path.join(location.root, "")):
        return LAYOUT  # a sandboxed agent's outbox, which the scan collects
    if ".docurator" in (name, os.path.basename(directory)) or location.state_dir in (file_path, directory):
        return STATE if name in (app_state.STATE_FILE_NAME, "outbox", ".docurator", "docurator") else ""
    if directory.endswith(os.path.join(".docurator", "outbox")):
        return STATE if name.endswith(".json") else ""
    if location.git_dir and file_path.startswith(os.path.join(location.common_dir, "")):
        return GIT if name in _GIT_FILES or os.path.basename(directory) == "worktrees" else ""
    if not file_path.startswith(os.path.join(location.root, "")):
        return OTHER_WORKTREE if name.lower().endswith(MARKDOWN_EXTENSIONS) else ""
    path = os.path.relpath(file_path, location.root).replace(os.sep, "/")
    if path.startswith(".intent/") and name.endswith(".json"):
        return INTENTS
    if kind := classify_by_convention(path):
        return SETTING_BY_KIND.get(kind, DOCUMENT)
    is_relevant = (
        name in (SETTINGS_FILE, BASELINE_FILE, ".gitignore", *POINTER_FILES)
        or path in dependency_paths
        or "skills" in path.split("/")
    )
    return LAYOUT if is_relevant or os.path.isdir(file_path) else ""


class Watcher:
    """Calls `on_change(topics)` on the watcher thread, and with `LAYOUT` when a new watch starts."""

    def __init__(self, location: ProjectLocation, on_change: Callable[[set[str]], object]) -> None:
        self._location, self._on_change = location, on_change
        self._directories: DirectorySet = frozenset()
        self._watch: _WatchHandle | None = None
        self.error = ""
        self.dependency_paths: Collection[str] = ()

    @property
    def has_started(self) -> bool:
        return bool(self.error) or (self._watch is not None and self._watch.has_started)

    def set_directories(self, directories: DirectorySet) -> None:
        if directories != self._directories or (self._watch and self._watch.is_invalid):
            previous_watch, self._directories = self._watch, directories
            self._watch = _WatchHandle(self._run_watch_loop, lambda: self._on_change({LAYOUT}))
            if previous_watch:
                previous_watch.is_stopped = True

    def stop(self) -> None:
        if self._watch:
            self._watch.is_stopped = True
            self._watch.thread.join()

    def _run_watch_loop(self, watch: _WatchHandle) -> None:
        paths = {directory for directory, _, _ in self._directories}
        try:
            for changes in watchfiles.watch(
                *paths,
                watch_filter=None,
                recursive=False,
                step=_STEP_MS,
                debounce=_MAX_BATCH_MS,
                stop_event=watch,
                ignore_permission_denied=True,
            ):
                topics = {
                    classify_change(self._location, file_path, self.dependency_paths)
                    for _, file_path in changes
                } - {""}
                # An inode can be reused immediately, so it does not always reveal a recreated directory.
                if any(
                    kind == watchfiles.Change.deleted and file_path in paths for kind, file_path in changes
                ):
                    watch.is_invalid = True
                    topics.add(LAYOUT)
                if topics:
                    self._on_change(topics)
        except FileNotFoundError:
            watch.is_invalid = True
            self._on_change({LAYOUT})
        except (OSError, RuntimeError) as error:
            self.error = str(error)
            self._on_change({LAYOUT})


class _WatchHandle:
    """One run of the `watchfiles` loop, and its stop event.

    The library first calls `is_set` after registering its watches, which signals the start.
    """

    def __init__(self, run_loop: Callable[[_WatchHandle], None], on_start: Callable[[], object]) -> None:
        self.has_started = self.is_stopped = self.is_invalid = False
        self._on_start = on_start
        self.thread = threading.Thread(target=run_loop, args=(self,), daemon=True)
        self.thread.start()

    def is_set(self) -> bool:
        if not self.has_started and not self.is_stopped:
            self._on_start()
            self.has_started = True
        return self.is_stopped
