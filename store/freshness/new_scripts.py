"""Detect new scripts that may automate a step that a target describes as manual."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from docurator.store.claims.manifests.tasks import parse_tasks
from docurator.store.claims.source_code import is_script
from docurator.store.freshness.context import AnalysisContext, get_base_name
from docurator.store.freshness.model import Evidence

_STOP_WORDS = ("run", "do", "make", "the", "a", "to", "and", "of", "for", "all", "new", "auto", "script")
_GENERIC_WORDS = "test check util helper common lib main index init config command setup project"
_MANUAL_STEP = re.compile(r"(?i)\bmanually\b|\bmanual step|\bby hand\b|\bpast(?:e|ing)\b(?!-)|手动|手工|粘贴")
_TEST_PATH = re.compile(r"(?i)(?<![a-z])(?:tests?|spec|fixtures?|examples?|vendor)(?![a-z])")
_CONTEXT_CHARACTERS = 60  # searched on each side of a `_MANUAL_STEP` match


def _extract_stems(text: str) -> set[str]:
    words = re.findall(r"[a-z]+|[^\W\da-z_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    stems = (re.sub(r"(?<=...)(?:ings?|ments?|e[sdr]?|s)$", "", w) for w in words if w not in _STOP_WORDS)
    return {re.sub(r"(.)\1$", r"\1", stem) for stem in stems}


class ScriptIndex:
    """The project's scripts, indexed by the non-generic word stems of their file names."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._scripts_by_stem: dict[str, list[tuple[str, set[str]]]] = {}
        generic_stems = _extract_stems(_GENERIC_WORDS)
        for path in paths:
            if is_script(path) and not _TEST_PATH.search(path):
                stems = _extract_stems(get_base_name(path).partition(".")[0])
                for stem in stems - generic_stems:
                    self._scripts_by_stem.setdefault(stem, []).append((path, stems))

    def find_by_stems(self, stems: set[str]) -> list[tuple[str, set[str]]]:
        """Return `(path, all stems of its name)` for each script whose name has one of `stems`."""
        return [script for stem in sorted(stems) for script in self._scripts_by_stem.get(stem, ())]


def find_new_scripts(context: AnalysisContext, scripts: ScriptIndex) -> Iterator[Evidence]:
    repository, target_directory = context.repository, posixpath.dirname(context.target.path) + "/"
    for path, line in _find_matching_scripts(context, scripts).items():
        first_change = repository.history.list_changes(path)[0]
        belongs_to_other_skill = "skills/" in path and not path.startswith(target_directory)
        if (
            first_change not in context.list_later_changes(path)
            or first_change.rename_path
            or belongs_to_other_skill
            or not context.repository.history.get_parent_id(first_change.commit)
        ):
            continue
        if repository.has_path(path) and not _is_mentioned(context, path):
            message = (
                f"`{path}` was added {context.repository.history.describe_commit(first_change.commit)}."
                " It may do what this describes, but is never mentioned."
            )
            extra_fields = {
                "target": path,
                "base": context.repository.history.get_parent_id(first_change.commit),
                "fingerprint": path,
            }
            summary = f"{get_base_name(path)} was added"
            yield context.build_evidence(
                line, "added", message, summary, [first_change.commit], **extra_fields
            )


def _find_matching_scripts(context: AnalysisContext, scripts: ScriptIndex) -> dict[str, int]:
    """Map each script whose name matches the target's name or a manual step to the matching line."""
    title_stems = _extract_stems(context.target.name)
    lines_by_path = {
        path: context.target.line
        for path, script_stems in scripts.find_by_stems(title_stems)
        if script_stems <= title_stems
    }
    for line, text in context.prose:
        for match in _MANUAL_STEP.finditer(text):
            nearby_stems = title_stems | _extract_stems(
                text[max(match.start() - _CONTEXT_CHARACTERS, 0) : match.end() + _CONTEXT_CHARACTERS]
            )
            match_line = line + text.count("\n", 0, match.start())
            lines_by_path |= {
                path: match_line
                for path, script_stems in scripts.find_by_stems(nearby_stems)
                if script_stems <= nearby_stems
            }
    return lines_by_path


def _is_mentioned(context: AnalysisContext, script: str) -> bool:
    """Return whether `script` is named in the target's file or in a task that the target runs."""
    repository = context.repository
    texts = [repository.snapshot.read_text(context.target.path)]
    for result in context.claim_results:
        if result.claim.type == "task" and result.verdict == "holds":
            tasks = parse_tasks(result.claim.owner, result.target, repository.read_text(result.target) or "")
            texts.append((tasks or {}).get(result.claim.name, ""))
    name = get_base_name(script) if "." in get_base_name(script) else script
    return any(name in text for text in texts)
