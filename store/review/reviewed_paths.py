"""List the files whose direct edits are reviewed, and map each to its queue item.

While an edit of the settings awaits its verdict, a file is reviewed if either version of them says so.
"""

from collections.abc import Container, Iterator

from docurator.store.project import Project
from docurator.store.sources.snapshot import ProjectSnapshot
from docurator.store.storage.cache import MISSING
from docurator.store.workspace.file_kinds import SETTING_BY_KIND
from docurator.store.workspace.location import BASELINE_FILE, SETTINGS_FILE
lazy from docurator.store.review.accepted_settings import open_accepted_snapshot

# These can hide an edit from review or from `check`, so they are reviewed under any settings.
_CONFIGURATION_FILES = (SETTINGS_FILE, BASELINE_FILE)
# Files that interpreters, editors and file managers leave in a directory.
_BYPRODUCT_SUFFIXES = (".pyc", ".swp", ".swx", "~", "/.DS_Store", "/Thumbs.db")


def _iter_snapshots(project: Project) -> Iterator[ProjectSnapshot]:
    """Yield `project`, then its snapshot under the accepted settings, which costs a query."""
    yield project
    if snapshot := open_accepted_snapshot(project):
        yield snapshot


def _is_kind_reviewed(snapshot: ProjectSnapshot, kind: str) -> bool:
    setting = "rules" if kind == "protocol" else SETTING_BY_KIND.get(kind)
    return bool(snapshot.settings.get(f"direct_edits.{setting}", "free") != "free")


def is_reviewed(project: Project, path: str) -> bool:
    return path in _CONFIGURATION_FILES or any(
        _is_kind_reviewed(snapshot, snapshot.classify_path(path)) for snapshot in _iter_snapshots(project)
    )


def is_held(project: Project, path: str) -> bool:
    """Return whether `path` is memory of a kind whose policy is "hold"."""
    return any(
        snapshot.settings.get(f"direct_edits.{SETTING_BY_KIND.get(snapshot.classify_path(path))}") == "hold"
        for snapshot in _iter_snapshots(project)
    )


def list_reviewed_paths(project: Project) -> list[str]:
    """Return the files of each kind whose policy is not "free", skills' files and the configuration files."""
    paths = []
    for snapshot in _iter_snapshots(project):
        kinds = [kind for kind in SETTING_BY_KIND if _is_kind_reviewed(snapshot, kind)]
        skill_files = snapshot.list_paths("skill_file", "skill_fixture") if "skill" in kinds else []
        paths += snapshot.list_paths(*kinds)
        paths += (path for path in skill_files if not path.endswith(_BYPRODUCT_SUFFIXES))
    paths += (path for path in _CONFIGURATION_FILES if project.cache.get_fingerprints([path]) != [MISSING])
    return list(dict.fromkeys(paths))


def _is_free(snapshot: ProjectSnapshot, path: str) -> bool:
    kind = snapshot.classify_path(path)
    skill_files = snapshot.memoize(
        "skill files", lambda: {*snapshot.list_paths("skill_file", "skill_fixture")}
    )
    kind = "skill" if kind not in SETTING_BY_KIND and path in skill_files else kind
    return kind in SETTING_BY_KIND and not _is_kind_reviewed(snapshot, kind)


def is_exempt(project: Project, path: str) -> bool:
    """Return whether `path` is memory of a kind whose policy is "free", or a file of such a skill."""
    return all(_is_free(snapshot, path) for snapshot in _iter_snapshots(project))


def _find_skill_directory(path: str, skill_paths: Container[str]) -> str:
    while path := path.rpartition("/")[0]:
        if f"{path}/skill.md".lower() in skill_paths:
            return path
    return ""


def get_item_path(path: str, lowercase_paths: Container[str]) -> str:
    """Return the skill directory that contains `path`, or `path` itself for any other file."""
    return _find_skill_directory(path, lowercase_paths) or path
