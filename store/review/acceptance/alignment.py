"""Pair the lines of two texts, including lines that were edited."""

from collections.abc import Iterator

lazy from rapidfuzz import fuzz, process

from docurator.store.core.merge import compute_hunks

_MIN_SIMILARITY = 50  # percent, for two lines to count as versions of one line
_MAX_PAIRING_DISTANCE = 50  # in lines


def align_lines(old: list[str], new: list[str]) -> Iterator[tuple[int | None, int | None]]:
    """Yield every line as (index in `old`, index in `new`), in order. Similar lines of a hunk are paired."""
    old_index = new_index = 0
    for start, end, lines in [*compute_hunks(old, new), (len(old), len(old), ())]:
        yield from zip(range(old_index, start), range(new_index, new_index + start - old_index), strict=True)
        old_index, new_index = start, new_index + start - old_index
        for position, line in enumerate(lines):
            candidates = old[old_index : min(end, old_index + _MAX_PAIRING_DISTANCE)]
            match = process.extractOne(line, candidates, scorer=fuzz.ratio, score_cutoff=_MIN_SIMILARITY)
            later_lines = lines[position + 1 : position + _MAX_PAIRING_DISTANCE]
            if match and not any(fuzz.ratio(later_line, match[0]) > match[1] for later_line in later_lines):
                yield from ((index, None) for index in range(old_index, old_index + match[2]))
                old_index += match[2] + 1
                yield old_index - 1, new_index
            else:
                yield None, new_index
            new_index += 1
        yield from ((index, None) for index in range(old_index, end))
        old_index = end
