"""Describe a stale result by the signals that show whether its text is about the present repository."""

import posixpath
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.extraction.prose import mask_text
from docurator.store.claims.extraction.tokens import (
    SOURCE_EXTENSIONS,
    has_file_extension,
    is_compound,
    split_words,
)
from docurator.store.claims.model import Claim, ClaimResult

_NEIGHBOR_LINES = 4
_MIN_REVISION_COUNT = 10
_DATA_EXTENSIONS = (".json", ".yml", ".yaml")
_NEGATION = re.compile(r"\b(?:not|never|no|neither|without|instead)\b|n't\b")
_CONVENTION = re.compile(r"\b(?:naming|prefix|suffix|convention|format|style|pattern|like)s?\b")
_POINTER = re.compile(r"\b(?:see|run|uses?|defined|lives?|located|handles)\b")
_DESCRIPTION_START = re.compile(r"[^`]*`\W*(?: - |[–—→:|])")
_LAYOUT_HEADING = re.compile(r"(?i)structure|architecture|layout|key |component|files|core")


class _Mention(NamedTuple):
    """A file, task or identifier that a document names. `is_local` if the repository has or had it."""

    line: int
    name: str
    is_symbol: bool
    is_local: bool


class SignalReader:
    """Reads the signals of one result from all `claims` and `results` of its document."""

    def __init__(self, context: ResolutionContext, claims: list[Claim], results: list[ClaimResult]) -> None:
        self._context = context
        local_claims = context.present_claims | {
            result.claim for result in results if result.verdict != "doubtful" or result.base
        }
        paths = {result.claim.path for result in results if result.is_stale}
        self._mentions: dict[str, list[_Mention]] = {path: [] for path in paths}
        for claim in claims:
            if claim.path in paths and _is_specific(claim):
                mention = _Mention(claim.line, claim.name, claim.type == "symbol", claim in local_claims)
                self._mentions[claim.path].append(mention)
        self._is_local_by_path_name = {
            path: {mention.name: mention.is_local for mention in mentions if not mention.is_symbol}
            for path, mentions in self._mentions.items()
        }
        self._path_counts = {path: Counter(v.values()) for path, v in self._is_local_by_path_name.items()}
        self._broken_names: dict[str, set[str]] = {path: set() for path in paths}
        for result in results:
            if result.verdict == "broken":
                self._broken_names[result.claim.path].add(result.claim.name)

    def list_signals(self, result: ClaimResult) -> list[str]:
        claim = result.claim
        signals = (
            self._describe_document(claim) | self._describe_text(claim) | self._describe_evidence(result)
        )
        return [name for name, is_set in signals.items() if is_set]

    def _describe_document(self, claim: Claim) -> dict[str, bool]:
        """The signals leave out `claim` itself."""
        context, counts = self._context, self._path_counts[claim.path].copy()
        if claim.name in (is_local_by_name := self._is_local_by_path_name[claim.path]):
            counts[is_local_by_name[claim.name]] -= 1
        mentions, broken_names = self._mentions[claim.path], self._broken_names[claim.path]
        start = bisect_left(mentions, (claim.line - _NEIGHBOR_LINES,))
        end = bisect_left(mentions, (claim.line + _NEIGHBOR_LINES + 1,))
        neighbors = _count_by_locality(
            mention for mention in mentions[start:end] if mention.name != claim.name
        )
        return {
            "root file": "/" not in claim.path,
            "shipped skill": context.is_distributed(claim),
            "local paths": counts[True] >= max(3, 4 * counts[False]),
            "no local path": context.is_in_long_document(claim) and not counts[True],
            "absent neighbors": neighbors[False] > max(1, neighbors[True]),
            "other errors": len(broken_names) > (claim.name in broken_names),
        }

    def _describe_text(self, claim: Claim) -> dict[str, bool]:
        context = self._context
        line = context.get_line(claim)
        words = mask_text(line).lower()
        return {
            "example": claim.is_example,
            "hedged": claim.is_hedged,
            "negation": bool(_NEGATION.search(words)),
            "convention": bool(_CONVENTION.search(words)),
            "long passage": context.is_in_long_passage(claim),
            "decision": context.scopes[claim.path].kind == "decision",
            "pointer": bool(_POINTER.search(words)),
            "described": bool(_DESCRIPTION_START.match(line, claim.end_column)),
            "tree node": claim.syntax == "tree",
            "layout heading": bool(_LAYOUT_HEADING.search(context.get_heading(claim))),
        }

    def _describe_evidence(self, result: ClaimResult) -> dict[str, bool]:
        claim, context = result.claim, self._context
        is_skill = context.scopes[claim.path].kind == "skill"
        is_absent = result.code in ("never", "mismatch")
        position = context.history.positions[result.commit.id] if result.commit else context.history.head + 1
        versions = context.history.list_versions(context.repository.resolve_symlink(claim.path))
        words = split_words(claim.name) if claim.type == "symbol" else []
        return {
            "no history": not (result.base or context.history.is_shallow),
            "path outside shipped skill": claim.type in ("path", "glob")
            and context.is_distributed(claim)
            and not result.target.startswith(posixpath.dirname(claim.path) + "/"),
            "reworded": context.is_reworded(result),
            "outlived revisions": sum(change.commit > position for change, _ in versions)
            >= _MIN_REVISION_COUNT,
            "data file": result.target.endswith(_DATA_EXTENSIONS) and claim.type in ("path", "symbol"),
            "often revised": len(versions) >= 2 * _MIN_REVISION_COUNT,
            "skill version": claim.type == "version" and is_skill,
            "source file": result.target.endswith(SOURCE_EXTENSIONS),
            "bare file name": claim.type == "path" and "/" not in claim.name.strip("/"),
            "words of file names": bool(words)
            and all(word.lower() in self._file_name_words for word in words),
            "dropped symbol": claim.type == "symbol" and not is_absent,
            "dropped tool": claim.type == "tool" and not is_absent,
            "undefined task in skill": claim.type == "task" and is_absent and is_skill,
            "absent symbol": claim.type == "symbol" and is_absent,
            "no task file": claim.type == "task" and not result.target,
        }

    @cached_property
    def _file_name_words(self) -> set[str]:
        names = set(map(posixpath.basename, self._context.repository.files))
        return set(map(str.lower, split_words(" ".join(names))))


def _is_specific(claim: Claim) -> bool:
    """Return whether the repository would have the name of `claim` only if the text is about it."""
    match claim.type:
        case "symbol":
            return claim.syntax == "span" and claim.name.isidentifier() and is_compound(claim.name)
        case "path":
            return not claim.owner and claim.syntax != "code" and has_file_extension(claim.name)
    return claim.type == "task" and claim.syntax == "command"


def _count_by_locality(mentions: Iterable[_Mention]) -> Counter[bool]:
    return Counter({mention.name: mention.is_local for mention in mentions}.values())
