"""Read a project under its accepted settings, so that an unreviewed settings edit cannot weaken review."""

from contextlib import suppress

from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.sources.layout import Layout, LayoutLoader
from docurator.store.sources.snapshot import ProjectSnapshot
from docurator.store.storage import baseline_table, fact_table
from docurator.store.storage.cache import compute_digest
from docurator.store.workspace.location import SETTINGS_FILE
from docurator.store.workspace.settings import DEFAULTS, Settings, parse_settings

_PATH_KEYS = tuple(key for key in DEFAULTS if key.startswith("paths."))
_REVIEW_KEYS = (*_PATH_KEYS, *(key for key in DEFAULTS if key.startswith("direct_edits.")))


class _AcceptedSnapshot(ProjectSnapshot):
    """The files of `project`, classified under `settings`."""

    def __init__(self, project: Project, settings: Settings) -> None:
        super().__init__(project.location)
        self.cache, self._project, self._settings = project.cache, project, settings

    def _load_settings(self) -> Settings:
        return self._settings

    def _get_layout(self) -> Layout:
        return self.memoize("layout", self._load_layout)

    def _load_layout(self) -> Layout:
        values = [self._settings[key] for key in _PATH_KEYS]
        if values == [self._project.settings[key] for key in _PATH_KEYS]:
            return self._project._get_layout()
        loader = LayoutLoader(
            self.location, self.cache, self.read_text, f"{compute_digest(repr(values).encode())}"
        )
        loader.may_walk = self._project.layout_loader.may_walk
        return loader.load_layout(self._settings)


def parse_settings_version(data: bytes | None) -> Settings:
    """Return the settings in `data`, a version of the file; the defaults if it is None or invalid."""
    with suppress(DocuratorError):
        if data:
            return parse_settings(data.decode("utf-8-sig", "replace"))
    return DEFAULTS


def _load_accepted_settings(project: Project) -> Settings:
    location = project.location
    with project.database.begin_read() as reader:
        if not fact_table.has_fact(reader, location.prefix, fact_table.SCAN_TOPIC, "version"):
            return project.settings  # the first run or the upgrade will accept them
        data = baseline_table.load_contents(reader, location.scope, [SETTINGS_FILE]).get(SETTINGS_FILE)
    if data is None:
        return DEFAULTS
    return project.cache.get_or_compute(
        "accepted settings", compute_digest(data), lambda: parse_settings_version(data)
    )


def open_accepted_snapshot(project: Project) -> ProjectSnapshot | None:
    """Return `project` under the accepted settings, or None if the current ones review the same files."""

    def open_snapshot() -> ProjectSnapshot | None:
        settings = _load_accepted_settings(project)
        if all(settings[key] == project.settings[key] for key in _REVIEW_KEYS):
            return None
        return _AcceptedSnapshot(project, settings)

    return project.memoize("accepted snapshot", open_snapshot)


def list_settings_warnings(accepted_data: bytes | None, current_data: bytes | None) -> list[str]:
    """Return a warning for each change of the settings file that can exclude text from review."""
    accepted, current = map(parse_settings_version, (accepted_data, current_data))
    return [
        f'`{key}` is now "free": keeping this accepts all such edits, including those in the queue.'
        if key not in _PATH_KEYS
        else f"`{key}` changed: keeping this changes which files are reviewed."
        for key in _REVIEW_KEYS
        if accepted[key] != current[key] and (key in _PATH_KEYS or current[key] == "free")
    ]
