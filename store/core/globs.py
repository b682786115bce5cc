"""Match paths against the scope globs of a rule: `paths`, `globs` or `applyTo`."""

import re
from collections.abc import Callable, Iterable
lazy from fnmatch import fnmatchcase

_MAX_EXPANSIONS = 1_000
_BRACE_GROUP = re.compile(r"\{([^{}]*,[^{}]*)\}")


def split_globs(text: str) -> list[str]:
    """Split a comma-separated list of globs. Commas inside braces do not separate."""
    patterns, depth = [""], 0
    for character in text.strip().removeprefix("- "):
        depth = max(depth + (character == "{") - (character == "}"), 0)
        if character == "," and not depth:
            patterns.append("")
        else:
            patterns[-1] += character
    if patterns[0].startswith(('["', "['")):  # a flow sequence from front matter that is not valid YAML
        patterns[0], patterns[-1] = patterns[0][1:], patterns[-1].removeprefix("[").removesuffix("]")
    return [stripped for pattern in patterns if (stripped := pattern.strip().strip("\"'"))]


def expand_braces(pattern: str) -> list[str]:
    """Return the alternatives of `pattern`, at most 1,000."""
    pending, expansions = [pattern], list[str]()
    while pending and len(expansions) < _MAX_EXPANSIONS:
        current = pending.pop()
        if match := _BRACE_GROUP.search(current):
            options = reversed(match[1].split(","))
            pending += [current[: match.start()] + option + current[match.end() :] for option in options]
        else:
            expansions.append(current)
    return list(dict.fromkeys(expansions))


def _split_segments(pattern: str) -> list[str]:
    pattern = pattern.removeprefix("./").rstrip("/")
    return pattern.lstrip("/").split("/") if "/" in pattern else ["**", pattern]


def _matches_prefix(segments: list[str], names: list[str]) -> bool:
    """Return whether `segments` match the first `names`. A single regex would backtrack exponentially."""
    indexes = {0}
    for segment in segments:
        if segment == "**":
            indexes = set(range(min(indexes), len(names) + 1))
        else:
            indexes = {
                index + 1 for index in indexes if index < len(names) and fnmatchcase(names[index], segment)
            }
        if not indexes:
            return False
    return True


def compile_globs(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Return a predicate for relative paths.

    As in `.gitignore`, a pattern without a slash matches at any depth, a matching directory includes its
    contents, `!` negates, and the last matching pattern wins.
    """
    matchers = [
        (not pattern.startswith("!"), _split_segments(alternative))
        for pattern in patterns
        for alternative in expand_braces(pattern.removeprefix("!"))
    ]

    def matches(path: str) -> bool:
        names = path.split("/")
        return next(
            (result for result, segments in reversed(matchers) if _matches_prefix(segments, names)), False
        )

    return matches
