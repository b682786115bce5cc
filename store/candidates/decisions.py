"""Find the commits that swapped a dependency or explain a choice."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docurator.store.claims.manifests.requirements import parse_requirements
from docurator.store.claims.source_code import TEST_PATH
from docurator.store.core.text import collapse_whitespace
from docurator.store.project import Project
from docurator.store.workspace.git import resolve_commit, run_git
from docurator.store.workspace.git_objects import read_available_blobs

_MAX_COMMITS, _MAX_DIFFED_COMMITS, _MAX_SWAPPED_NAMES = 20_000, 300, 4
_MANIFEST = re.compile(
    r"(?:^|/)(?:(?:package|composer)\.json|(?:pyproject|Cargo)\.toml|go\.mod|Gemfile|requirements[^/]*\.txt"
    r"|pom\.xml|build\.gradle(?:\.kts)?|mix\.exs|pubspec\.yaml)$"
)
_SWAP = re.compile(
    r"(?i)\b(?:(?:switch|migrat(?!ion)|mov|port)\w* (?:\S+ ){0,4}?(?:from|to)|replac\w+ .+ (?:with|by)"
    r"|swap\w*|instead of|in favou?r of|rather than|adopt\w*)\b|改用|替换|迁移到"
)
_POLICY = re.compile(
    r"(?i)\b(?:(?:drop|remove)\w* (?:\S+ ){0,3}?support|in favou?r of|standardi[sz]e|adopt\w*|rewrit\w+ .+ in"
    r"|(?:switch|migrat(?!ion))\w* (?:\S+ ){0,3}?(?:from|to))\b|改用|迁移到"
)
_RATIONALE = re.compile(
    r"(?i)\b(?:decided|decision to|chose|opted|trade-?offs?|rationale|deliberately"
    r"|alternatives? considered)\b|决定|权衡"
)
_REASON = re.compile(
    r"(?i)\b(?:because|since|so that|no longer maintained|unmaintained|faster|simpler)\b|因为"
)
_ROUTINE = re.compile(
    r"(?i)^\W*(?:fix|test|docs?\b|style|bump|release|revert|merge|typo|wip|chore\(deps|update )"
)
_CHANGED_FILE = re.compile(r"(?m)^:\d+ \d+ (\w+) (\w+) M\t(.+)$")


class DecisionCandidate(NamedTuple):
    commit: str
    day: str
    subject: str
    reason: str = ""  # the sentence of the commit message that explains it
    removed: tuple[str, ...] = ()  # dependencies
    added: tuple[str, ...] = ()
    score: int = 0


def _score_message(commit: str, day: str, subject: str, body: str) -> DecisionCandidate:
    sentences = re.split(r"(?<=[.。])\s|\n\s*\n|\n[-*] ", body[:3000])
    rationale = next(filter(_RATIONALE.search, sentences), "")
    reason = rationale or next(filter(_REASON.search, sentences), "")
    score = 2 * bool(_POLICY.search(subject)) + bool(_SWAP.search(subject)) + bool(rationale) + bool(reason)
    score -= 2 * bool(_ROUTINE.match(subject))
    return DecisionCandidate(commit, day, subject, collapse_whitespace(reason), score=score)


def _iter_dependency_changes(
    project: Project, commits: list[str]
) -> Iterator[tuple[str, set[str], set[str]]]:
    """Yield each of `commits` with the dependencies that it removed from and added to all manifests."""
    request = "".join(f"{commit}\n" for commit in commits)
    output = run_git(project.location, "diff-tree", "--stdin", "-r", "--relative", stdin=request)
    _, *parts = re.split(r"(?m)^([0-9a-f]{40,})$", output)
    changes = {
        commit: [
            c for c in _CHANGED_FILE.findall(text) if _MANIFEST.search(c[2]) and not TEST_PATH.search(c[2])
        ][:20]
        for commit, text in zip(parts[::2], parts[1::2], strict=True)
    }
    blob_ids = [blob_id for files in changes.values() for change in files for blob_id in change[:2]]
    blobs = read_available_blobs(project.location, blob_ids) if blob_ids else {}
    for commit, files in changes.items():
        before, after = set[str](), set[str]()
        for *ids, path in files:
            texts = [data.decode("utf-8-sig", "replace") for blob_id in ids if (data := blobs.get(blob_id))]
            match [parse_requirements(path, text) for text in texts]:
                case [tuple(old), tuple(new)]:
                    before |= {requirement.name for requirement in old}
                    after |= {requirement.name for requirement in new}
        yield commit, before - after, after - before


def _is_named(names: set[str], subject: str) -> bool:
    words = set(re.findall(r"[a-z][a-z0-9]{2,}", subject.lower()))
    return any(words.intersection(re.split(r"[^a-z0-9]+", name)) for name in names)


def rank_decision_candidates(project: Project, path: str = "") -> list[DecisionCandidate]:
    """Return the candidates among the commits that touch `path` and that no decision cites, best first."""
    if not resolve_commit(project.location):
        return []
    pathspec = ("--", path or ".") if path or project.location.prefix else ("--",)
    options = (
        f"--max-count={_MAX_COMMITS}",
        "--no-merges",
        "--date=short",
        "--format=%x00%H%x00%ad%x00%s%x00%b%x00",
    )
    values = run_git(project.location, "rev-list", *options, "HEAD", *pathspec).split("\0")
    candidates = {values[i]: _score_message(*values[i : i + 4]) for i in range(1, len(values) - 4, 5)}
    swaps = sorted(candidates.values(), key=lambda candidate: not _SWAP.search(candidate.subject))
    for commit, removed, added in _iter_dependency_changes(
        project, [c.commit for c in swaps[:_MAX_DIFFED_COMMITS]]
    ):
        candidate = candidates[commit]
        named_count = _is_named(removed, candidate.subject) + _is_named(added, candidate.subject)
        is_one_for_one = len(removed) == len(added) == 1
        if removed and added and (named_count or is_one_for_one):
            candidates[commit] = candidate._replace(
                removed=(*sorted(removed)[:_MAX_SWAPPED_NAMES],),
                added=(*sorted(added)[:_MAX_SWAPPED_NAMES],),
                score=max(candidate.score, 0) + 2 + named_count,
            )
    cited_text = "\n".join(map(project.read_text, {decision.path for decision in project.list_decisions()}))
    ranked = sorted((c for c in candidates.values() if c.score >= 2), key=lambda candidate: -candidate.score)
    return [candidate for candidate in ranked if candidate.commit[:7] not in cited_text]
