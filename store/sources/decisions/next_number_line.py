"""Read and update a manually maintained "Next number: 0008" line."""

import re

from docurator.store.markdown.source import Splice
from docurator.store.sources.decisions.indexes import contains_decisions, list_index_paths
from docurator.store.sources.decisions.plan_builder import PlanBuilder
from docurator.store.sources.decisions.slugs import split_decision_id

NEXT_NUMBER_PATTERN = re.compile(
    r"(?i)((?:next (?:\w+ ){0,2}(?:number|id)|下一个?(?:可用)?编号)(?: is)?[\s:：*`]+(?:[A-Z]+-)?)(\d+)"
)


def _find_next_number_lines(builder: PlanBuilder, destination: str) -> list[tuple[str, int, re.Match[str]]]:
    """Return the path, line index and match of each next-number line for `destination`.

    The project index can also have such a line for plans, which is skipped.
    """
    snapshot, matches = builder.snapshot, []
    is_log = contains_decisions(snapshot, destination)
    for path in [destination] if is_log else list_index_paths(snapshot, destination):
        if NEXT_NUMBER_PATTERN.search(snapshot.read_text(path)) and (
            is_log or not contains_decisions(snapshot, path)
        ):
            is_project_index, heading = path in snapshot.list_paths("index"), ""
            for line_index, line in enumerate(builder.get_document(path).lines):
                heading = line if line.startswith("#") else heading
                match = NEXT_NUMBER_PATTERN.search(line)
                if match and (not is_project_index or re.search("(?i)decision|adr|决策", heading + line)):
                    matches.append((path, line_index, match))
    return matches


def read_next_number(builder: PlanBuilder, destination: str) -> int:
    """Return the highest declared next number for `destination`, or 0.

    Lower numbers are never reused, because they may belong to deleted records.
    """
    return max((int(match[2]) for _, _, match in _find_next_number_lines(builder, destination)), default=0)


def advance_next_number(builder: PlanBuilder, destination: str, used_id: str) -> None:
    for path, line_index, match in _find_next_number_lines(builder, destination):
        number = str(int(split_decision_id(used_id)[1]) + 1).zfill(len(match[2]))
        line = match.string[: match.start(2)] + number + match.string[match.end(2) :]
        builder.apply_splices(path, Splice(line_index, line_index + 1, [line]))
