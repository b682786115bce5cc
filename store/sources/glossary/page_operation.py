"""Replace an HTML page that docurator did not generate. The only field, `glossary`, is the source path."""

import zlib

from docurator.store.core.changes import Change, Fields, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.core.similarity import PassageIndex
from docurator.store.sources.glossary import page
from docurator.store.sources.snapshot import ProjectSnapshot


def _validate_glossary_path(snapshot: ProjectSnapshot, fields: Fields) -> str:
    path = fields.get("glossary", "")
    if path not in page.load_renderable_glossaries(snapshot):
        raise DocuratorError(
            "OBJECT_NOT_FOUND", f"{path} is not a readable glossary.", "Reject this proposal."
        )
    return path


def _compute_page_fingerprint(snapshot: ProjectSnapshot, path: str) -> str:
    data = snapshot.read_bytes(page.get_page_path(path)) or b""
    return f"{len(data):,} bytes, checksum {zlib.crc32(data):08x}"


def draft_change(snapshot: ProjectSnapshot, fields: Fields) -> Change:
    path = _validate_glossary_path(snapshot, fields)
    return Change(
        "page",
        "replace",
        page.get_page_path(path),
        {"glossary": path},
        _compute_page_fingerprint(snapshot, path),
    )


def find_target(snapshot: ProjectSnapshot, change: Change) -> str:
    return page.get_page_path(_validate_glossary_path(snapshot, change.fields))


def get_comparable_text(change: Change) -> list[str]:
    return []


def index_existing_text(snapshot: ProjectSnapshot, change: Change) -> PassageIndex:
    return PassageIndex()


def find_conflict(snapshot: ProjectSnapshot, change: Change) -> tuple[str, str] | None:
    current_fingerprint = _compute_page_fingerprint(
        snapshot, _validate_glossary_path(snapshot, change.fields)
    )
    return None if current_fingerprint == change.base else (change.base, current_fingerprint)


def list_warnings(snapshot: ProjectSnapshot, change: Change) -> list[str]:
    is_foreign = page.is_foreign(
        snapshot.read_bytes(page.get_page_path(_validate_glossary_path(snapshot, change.fields)))
    )
    return [
        "docurator did not generate this page. Content that is not in the glossary is discarded."
    ] * is_foreign


def build_plan(snapshot: ProjectSnapshot, change: Change) -> Plan:
    return [page.regenerate_page(snapshot, _validate_glossary_path(snapshot, change.fields))]
