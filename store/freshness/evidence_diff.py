"""Build the diff for an `Evidence` on demand."""

from docurator.store.core.changes import FileChange
from docurator.store.freshness.model import Evidence
from docurator.store.review.diff import DiffLine, diff_file
from docurator.store.sources.snapshot import ProjectSnapshot
from docurator.store.workspace.git_objects import read_blobs


def build_evidence_diff(snapshot: ProjectSnapshot, evidence: Evidence) -> list[DiffLine]:
    """Return the diff for `evidence`, or [] if there is none.

    For drift it covers all changes since the baseline; for a broken reference, the breaking commit.
    """
    if not evidence.base:
        return []
    path = evidence.renamed_to if evidence.code == "renamed" else evidence.target
    object_names = [f"{evidence.base}:./{evidence.target}"]
    if evidence.code in ("flag", "target", "symbol", "tool", "version") and evidence.commits:
        before, after = read_blobs(snapshot.location, [*object_names, f"{evidence.commits[0].id}:./{path}"])
    else:
        before = read_blobs(snapshot.location, object_names)[0]
        after = None if before is None and evidence.code != "added" else snapshot.read_bytes(path)
    if before == after:
        return []
    if b"\0" in (before or b"") + (after or b""):
        return [DiffLine("file", path), DiffLine(" ", "This is not a text file.\n")]
    before, after = (data and data.replace(b"\r\n", b"\n") for data in (before, after))
    return diff_file(FileChange(path, before, after))
