"""Create a Markdown decision: assign its id and path, and verify that no other entry changes."""

import os
import posixpath
from collections import Counter
from itertools import count

from docurator.store.core.entries import Decision
from docurator.store.markdown.inline import extract_plain_text
from docurator.store.sources.decisions import (
    board_writer,
    indexes,
    log,
    log_writer,
    next_number_line,
    numbering,
    record,
    record_writer,
)
from docurator.store.sources.decisions.entry import DecisionSource
from docurator.store.sources.decisions.entry_template import NewDecision
from docurator.store.sources.decisions.plan_builder import PlanBuilder, make_unsafe_edit_error
from docurator.store.sources.decisions.slugs import get_record_stem
from docurator.store.sources.decisions.status_transition import is_fragment_document
from docurator.store.sources.doc_index import make_link_target
from docurator.store.workspace.file_kinds import MARKDOWN_EXTENSIONS, classify_by_convention


def extract_invariants(entries: list[DecisionSource]) -> list[tuple[str, ...]]:
    """Return, for each entry, the values that an edit of another entry must not change."""
    return [(d.title, d.status, d.number, d.date, d.why) for d in (entry.decision for entry in entries)]


def format_reference(title: str, display_id: str, record_path: str, source_path: str) -> str:
    """Return a reference to a decision for use in the file `source_path`.

    The result is a link if `record_path` is another file, else `display_id`, else the quoted `title`.
    """
    if record_path and record_path != source_path:
        return (
            f"[{display_id or title.replace('[', '(').replace(']', ')')}"
            f"]({make_link_target(record_path, source_path)})"
        )
    return display_id or "“" + title.replace("“", '"').replace("”", '"') + "”"


def get_display_id(entry: DecisionSource) -> str:
    """Return the id of `entry`, prefixed with `ADR-` if its title is, or "" if it has no number."""
    if not entry.decision.number:
        return ""
    return "ADR-" * ("ADR" in entry.title.source[: entry.title.start]) + entry.decision.id


def _list_recent_paths(records: list[Decision]) -> list[str]:
    """Return the paths of the five newest `records`, active ones first."""
    numbered_records = [decision for decision in records if decision.number.isdigit()]
    if len(numbered_records) * 2 >= len(records):
        sorted_records = sorted(numbered_records, key=lambda decision: int(decision.number))
    else:
        sorted_records = sorted(records, key=lambda decision: decision.date)
    return [
        d.path for d in sorted(sorted_records[::-1][:5], key=lambda decision: decision.status != "active")
    ]


def _list_series_records(
    directory: str, decisions_by_destination: dict[str, list[Decision]]
) -> list[Decision]:
    """Return the records that share a number sequence with `directory`.

    Per-topic directories share one sequence unless their numbers overlap.
    """
    related_directories = [
        other_directory
        for other_directory in decisions_by_destination
        if classify_by_convention(posixpath.commonpath([directory, other_directory]) + "/1.md") == "record"
    ]
    records = [
        decision
        for other_directory in related_directories
        for decision in decisions_by_destination[other_directory]
    ]
    return (
        records
        if records and not any("@" in d.id for d in records)
        else decisions_by_destination.get(directory, [])
    )


class DecisionCreator:
    """Adds one decision to a plan.

    The constructor assigns the id and path, so that a superseded decision can reference them before
    `write_decision` is called.
    """

    def __init__(
        self,
        builder: PlanBuilder,
        destination: str,
        decisions_by_destination: dict[str, list[Decision]],
        new_decision: NewDecision,
    ) -> None:
        snapshot, existing_decisions = builder.snapshot, decisions_by_destination.get(destination, [])
        self._builder, self._destination = builder, destination
        self.is_log_entry = destination.lower().endswith(MARKDOWN_EXTENSIONS)
        self._reader = log if self.is_log_entry else record
        if self.is_log_entry:
            self._template = builder.get_document(destination)
        elif recent_paths := _list_recent_paths(existing_decisions):
            self._template = record_writer.select_template(snapshot, recent_paths)
        else:
            self._template = record_writer.load_initial_template(snapshot, destination)
        entries = self._reader.locate_entries(self._template)
        self.display_id = ""
        if (
            entries
            and (template_entry := log_writer.select_template(self._template, entries)[0]).decision.number
        ):
            used_ids = (numbering.list_log_ids if self.is_log_entry else numbering.list_record_numbers)(
                snapshot, destination
            )
            used_ids += [
                d.id
                for d in (
                    existing_decisions
                    if self.is_log_entry
                    else _list_series_records(destination, decisions_by_destination)
                )
                if d.number
            ]
            new_decision = new_decision._replace(
                id=numbering.allocate_next_id(
                    template_entry.decision.id,
                    used_ids,
                    next_number_line.read_next_number(builder, destination),
                )
            )
            self.display_id = get_display_id(template_entry).replace(
                template_entry.decision.id, new_decision.id
            )
        self.new_decision = new_decision
        self.path = (
            destination
            if self.is_log_entry
            else self._find_available_path(
                record_writer.build_record_path(self._template.path, recent_paths, new_decision)
            )
        )

    def _find_available_path(self, path: str) -> str:
        """Return `path`, adjusted so that it neither exists nor names a template or an index.

        Both can happen when the file name has no number.
        """
        stem, suffix = get_record_stem(path), path[len(get_record_stem(path)) :]
        if not record.has_record_file_name(path):
            stem = posixpath.join(
                posixpath.dirname(stem), self.new_decision.id or f"{self.new_decision.date}-decided"
            )
        candidates = (stem + (f"-{number}" if number > 1 else "") + suffix for number in count(1))
        return next(
            candidate
            for candidate in candidates
            if not os.path.lexists(os.path.join(self._builder.snapshot.root, candidate))
        )

    @property
    def short_name(self) -> str:
        """The identifier used in front matter and indexes, or "" for an entry of an unnumbered log."""
        if is_fragment_document(self._template) and self.new_decision.id:
            return self._template.front_matter.get("id").rstrip("0123456789") + self.new_decision.id
        return self.display_id or ("" if self.is_log_entry else posixpath.basename(self.path))

    def write_decision(self, supersedes: str) -> None:
        builder, path, new_decision = (
            self._builder,
            self.path,
            self.new_decision._replace(supersedes=supersedes),
        )
        old_entries, line = [], 0
        if self.is_log_entry:
            old_entries = log.locate_entries(builder.get_document(path))
            splice = log_writer.insert_entry(builder.get_document(path), old_entries, new_decision)
            builder.apply_splices(path, splice)
            line = splice.start
        else:
            builder.set_content(
                path, record_writer.render_record(builder.snapshot, self._template, path, new_decision)
            )
            if not record.read_document(builder.get_document(path)).entries:
                raise make_unsafe_edit_error(path, 1)
        old_invariants, new_invariants = (
            Counter(extract_invariants(old_entries)),
            Counter(extract_invariants(self._reader.locate_entries(builder.get_document(path)))),
        )
        if old_invariants - new_invariants or [
            added[:2] for added in (new_invariants - old_invariants).elements()
        ] != [(extract_plain_text(new_decision.title), "active")]:
            raise make_unsafe_edit_error(path, line + 1)
        if not self.is_log_entry:
            indexes.add_index_entries(builder, path, new_decision)
        if new_decision.id:
            next_number_line.advance_next_number(builder, self._destination, new_decision.id)
        board_writer.add_board_entry(builder, path, new_decision)
