"""Merge reader results into one list: deduplicate, assign unique ids and resolve references to ids."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from docurator.store.core.entries import Decision, Diagnostic
from docurator.store.sources import intents
from docurator.store.sources.decisions.parse_results import parse_boards, parse_logs, parse_records
from docurator.store.sources.decisions.slugs import make_slug
from docurator.store.sources.lookup import assign_unique_ids
from docurator.store.sources.parse_result import ParseResult
from docurator.store.sources.snapshot import ProjectSnapshot


def get_parent_directory(path: str) -> str:
    return path.rpartition("/")[0]


def _iter_parse_results(snapshot: ProjectSnapshot) -> Iterator[ParseResult]:
    """Yield the parse result of each record and log.

    In a directory where most records are numbered, a file without a number, status or decision field yields a
    diagnostic instead of a decision.
    """
    results_by_path = parse_records(snapshot)
    numbered_majority: Counter[str] = Counter()
    for path, parse_result in results_by_path.items():
        numbered_majority[get_parent_directory(path)] += sum(
            1 if decision.number else -1 for decision in parse_result.entries[:1]
        )
    for path, parse_result in results_by_path.items():
        if parse_result.format == "note" and numbered_majority[get_parent_directory(path)] > 0:
            message = f"{path} is not read as a decision. If it is one, give it a number or a status."
            parse_result = ParseResult(diagnostics=(Diagnostic(path, 1, "NOT_UNDERSTOOD", message),))
        yield parse_result
    yield from parse_logs(snapshot).values()


def _list_markdown_decisions(snapshot: ProjectSnapshot) -> list[Decision]:
    """Return the decisions in records and logs.

    Skip log entries that link to a record or have only its number and a title: those are index entries.
    """
    decisions = [
        decision for parse_result in _iter_parse_results(snapshot) for decision in parse_result.entries
    ]
    decision_paths = {decision.path for decision in decisions}
    log_paths = set(snapshot.list_paths("decision_log"))
    record_ids = (
        {_normalize_id(d.id) for d in decisions if d.number and d.path not in log_paths}
        if log_paths
        else set()
    )
    return [
        decision._replace(board_path="") if decision.board_path else decision
        for decision in decisions
        if decision.board_path not in decision_paths
        and not (decision.path in log_paths and not decision.why and _normalize_id(decision.id) in record_ids)
    ]


def list_diagnostics(snapshot: ProjectSnapshot) -> list[Diagnostic]:
    return [
        diagnostic
        for parse_result in _iter_parse_results(snapshot)
        for diagnostic in parse_result.diagnostics
    ]


def _normalize_id(decision_id: str) -> str:
    return decision_id.partition("@")[0].lstrip("0").upper()


class _DecisionLookup:
    """Maps a path, an id or a slug to an index into a list of decisions."""

    def __init__(self, decisions: list[Decision]) -> None:
        self._decisions = decisions

    @cached_property
    def _indexes_by_reference(self) -> dict[str, list[int]]:
        indexes: dict[str, list[int]] = {}
        for index, decision in enumerate(self._decisions):
            references = (
                {_normalize_id(decision.id), _normalize_id(decision.number)} if decision.number else set()
            )
            if decision.series:
                references.add(f"{decision.series}-{decision.number}")
            for reference in (*references, decision.path, decision.path.rpartition(".")[0]):
                indexes.setdefault(reference, []).append(index)
        return indexes

    @cached_property
    def _indexes_by_title(self) -> dict[str, list[int]]:
        indexes: dict[str, list[int]] = {}
        for index, decision in enumerate(self._decisions):
            indexes.setdefault(make_slug(decision.title), []).append(index)
        return indexes

    def find_index(self, reference: str, source: Decision) -> int | None:
        """Return the index of the decision that `reference` identifies, or None.

        Among several matches, prefer the one in the file of `source`, then in its directory, then the one
        without a series, then the active one.
        """
        if not reference:
            return None
        indexes = (
            self._indexes_by_reference.get(reference)
            or self._indexes_by_reference.get(_normalize_id(reference))
            or self._indexes_by_title.get(reference, [])
        )
        candidates = [
            (index, self._decisions[index]) for index in indexes[:50] if self._decisions[index] is not source
        ]
        if len(candidates) > 1 and "/" in reference:
            return None
        for matches in (
            [index for index, candidate in candidates if candidate.path == source.path],
            [
                index
                for index, candidate in candidates
                if get_parent_directory(candidate.path) == get_parent_directory(source.path)
            ],
            [index for index, _ in candidates],
            [index for index, candidate in candidates if not candidate.series],
            [index for index, candidate in candidates if candidate.status == "active"],
        ):
            if len(matches) == 1:
                return matches[0]
        return None


def _merge_board_entries(decisions: list[Decision], board_entries: list[Decision]) -> list[Decision]:
    lookup, board_only_decisions = _DecisionLookup(decisions), []
    for entry in board_entries:
        indexes = (
            lookup.find_index(reference, entry)
            for reference in (entry.board_path, entry.number, make_slug(entry.title))
        )
        index = next((index for index in indexes if index is not None), None)
        board_position = (entry.path, entry.line) if entry.status == "active" else ("", 0)
        if index is None:
            board_only_decisions.append(
                entry._replace(number="", board_path=board_position[0], board_line=board_position[1])
            )
        elif board_position[1]:
            decisions[index] = decisions[index]._replace(
                board_path=board_position[0], board_line=board_position[1]
            )
    return decisions + board_only_decisions


def _resolve_references(decisions: list[Decision]) -> list[Decision]:
    """Resolve supersession references to ids and record each on both decisions.

    An unresolved reference is left unchanged.
    """
    lookup = _DecisionLookup(decisions)
    resolved = list(decisions)
    index_pairs = []

    def resolve_reference(reference: str, source: Decision) -> tuple[int | None, str]:
        index = lookup.find_index(reference, source)
        return index, reference if index is None else decisions[index].id

    for index, decision in enumerate(decisions):
        if decision.supersedes or decision.superseded_by:
            predecessors = [resolve_reference(reference, decision) for reference in decision.supersedes]
            successor_index, successor_id = resolve_reference(decision.superseded_by, decision)
            resolved[index] = decision._replace(
                supersedes=tuple(reference for _, reference in predecessors), superseded_by=successor_id
            )
            index_pairs += [(old_index, index) for old_index, _ in predecessors if old_index is not None]
            index_pairs += [(index, successor_index)] if successor_index is not None else []
    for old_index, new_index in index_pairs:
        old_decision, new_decision = resolved[old_index], resolved[new_index]
        # Authors often record a supersession on the successor only.
        is_replaced = new_decision.status == "active" and not new_decision.supersedes_in_part
        if old_decision.status == "active" and is_replaced:
            old_decision = old_decision._replace(status="superseded")
        if old_decision.status == "superseded":
            resolved[old_index] = old_decision._replace(
                superseded_by=old_decision.superseded_by or new_decision.id,
                ended=old_decision.ended or new_decision.date,
            )
            resolved[new_index] = new_decision._replace(
                supersedes=tuple(dict.fromkeys((*new_decision.supersedes, old_decision.id)))
            )
    return resolved


def collect_decisions(snapshot: ProjectSnapshot) -> list[Decision]:
    board_results = parse_boards(snapshot).values()
    board_entries = [decision for parse_result in board_results for decision in parse_result.entries]
    return _resolve_references(
        assign_unique_ids(
            _merge_board_entries(
                _list_markdown_decisions(snapshot) + intents.list_decisions(snapshot), board_entries
            )
        )
    )
