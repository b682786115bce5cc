"""Allocate a decision number above all those used in any worktree or known branch."""

import os
from collections.abc import Iterable
from contextlib import suppress

from docurator.store.core.errors import DocuratorError
from docurator.store.sources.decisions import log
from docurator.store.sources.decisions.slugs import is_template, parse_file_name, split_decision_id
from docurator.store.sources.snapshot import ProjectSnapshot, parse_valid_document
from docurator.store.workspace.file_kinds import MARKDOWN_EXTENSIONS
from docurator.store.workspace.git import resolve_commit, run_git
from docurator.store.workspace.git_objects import ObjectReader, read_available_blobs


def allocate_next_id(sample_id: str, used_ids: Iterable[str], minimum: int = 0) -> str:
    """Return the next id in the series of `sample_id`, zero-padded to the same width."""
    series, digits = split_decision_id(sample_id.rstrip("abcdefghijklmnopqrstuvwxyz"))
    used_numbers = [
        int(number)
        for other_series, number in map(split_decision_id, used_ids)
        if other_series == series and number
    ]
    return series + str(max(max([int(digits), *used_numbers]) + 1, minimum)).zfill(len(digits))


def _list_object_ids(snapshot: ProjectSnapshot, path: str) -> list[str]:
    """Return the distinct git object ids at `path` in HEAD and in branches not merged into HEAD."""
    location, ref_arguments = (
        snapshot.location,
        ("for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes"),
    )
    head = resolve_commit(location)
    tips = {
        *head.split(),
        *run_git(location, *ref_arguments, *(["--no-merged=HEAD"] if head else [])).split(),
    }
    directory, _, name = path.rpartition("/")
    with ObjectReader(location) as reader:
        trees = [reader.list_tree(f"{tip}:./{directory}") for tip in tips]
    return sorted({tree[name] for tree in trees if name in tree})


def _list_tree_entry_names(snapshot: ProjectSnapshot, object_ids: list[str]) -> set[str]:
    with ObjectReader(snapshot.location) as reader:
        return {name for object_id in object_ids for name in reader.list_tree(object_id)}


def list_record_numbers(snapshot: ProjectSnapshot, directory: str) -> list[str]:
    """Return a one-item list with the highest record number in `directory`, in any branch or worktree."""
    names = _list_tree_entry_names(snapshot, _list_object_ids(snapshot, directory))
    for location in snapshot.location.list_worktrees().values():
        with suppress(OSError):
            names.update(os.listdir(os.path.join(location.root, directory)))
        stems = (
            os.path.splitext(name)[0]
            for name in names
            if name.lower().endswith(MARKDOWN_EXTENSIONS) or "." not in name
        )
    numbered_stems = sorted((int(number), stem) for stem in stems if (number := parse_file_name(stem).number))
    return [
        next(
            (str(n) for n, stem in reversed(numbered_stems) if not is_template(f"{directory}/{stem}.md")), "0"
        )
    ]


def list_log_ids(snapshot: ProjectSnapshot, path: str) -> list[str]:
    """Return the ids in the log at `path` in other branches and worktrees."""

    def parse_ids(data: bytes | None) -> list[str]:
        try:
            return [
                entry.decision.id
                for entry in log.locate_entries(
                    snapshot.select_section(parse_valid_document(path, data or b""), "decision_log")
                )
                if entry.decision.number
            ]
        except DocuratorError:
            return []

    current_content, object_ids = snapshot.read_bytes(path), _list_object_ids(snapshot, path)
    committed_ids = snapshot.cache.get_or_compute(
        f"decision ids of {path}#{snapshot.get_section_titles('decision_log').get(path, '')}",
        object_ids,
        lambda: sorted(
            {
                decision_id
                for data in read_available_blobs(snapshot.location, object_ids).values()
                for decision_id in parse_ids(data)
            }
        ),
    )
    worktree_contents = set()
    for location in snapshot.location.list_worktrees().values():
        with suppress(DocuratorError):
            worktree_contents.add(ProjectSnapshot(location).read_bytes(path))
    return committed_ids + [
        decision_id for data in worktree_contents - {current_content} for decision_id in parse_ids(data)
    ]
