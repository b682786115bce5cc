"""Collect evidence and advisories for targets. This is the slow path: it reads the git history."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import closing

from docurator.store.claims.commit_index import load_commit_index
from docurator.store.claims.deadline import check_deadline
from docurator.store.claims.model import ClaimResult
from docurator.store.claims.repository import Repository
from docurator.store.freshness import advisories, drift, new_scripts, prose_scan
from docurator.store.freshness.baseline import find_baseline
from docurator.store.freshness.context import AnalysisContext
from docurator.store.freshness.deprecated_references import DeprecatedEntryIndex
from docurator.store.freshness.model import Advisory, Evidence, Freshness, make_claim_evidence
from docurator.store.freshness.targets import FreshnessTarget
from docurator.store.project import Project
from docurator.store.sources.snapshot import parse_valid_document

_FINISHED_STATUSES = ("done", "superseded", "deprecated", "archived", "abandoned", "cancelled")


def analyze_targets(
    project: Project,
    namespace: str,
    targets: list[FreshnessTarget],
    stamp_commits: dict[str, str],
    claim_results: dict[str, list[ClaimResult]],
) -> tuple[dict[str, Freshness], list[str]]:
    """Return the analysis of each target by id, and the paths that the results depend on.

    Each `Freshness` has evidence, advisories and a change count; its `state` is not computed here.
    """
    check_deadline(project)
    paths = list(dict.fromkeys(target.path for target in targets))
    scans = project.cache.parse_files(
        namespace,
        paths,
        project.read_bytes,
        lambda path, data: prose_scan.scan_document(parse_valid_document(path, data)),
        lambda path, error: prose_scan.ProseScan(),
        prose_scan.serialize_scan,
        prose_scan.deserialize_scan,
    )
    history = load_commit_index(project, project.commit_id)
    with closing(Repository(project, history, uses_work_tree=not project.commit_id)) as repository:
        repository.dependencies.update(paths)
        is_dated = any(target.verified for target in targets)
        scripts = new_scripts.ScriptIndex(repository.history.list_paths() if is_dated else ())
        deprecated_entries = DeprecatedEntryIndex(project)
        change_days_by_rule = {
            rule_id: change_days
            for path in {target.path for target in targets if target.kind == "rule"}
            for rule_id, change_days in advisories.list_change_days(repository, path).items()
        }
        contexts, results = [], {}
        for target in targets:
            check_deadline(project)
            repository.missing_object_error = None
            scan = scans.get(target.path, prose_scan.ProseScan())
            context = _build_context(
                repository, target, scan, stamp_commits.get(target.id, ""), claim_results[target.id]
            )
            contexts.append(context)
            evidence = [*_iter_claim_evidence(context), *deprecated_entries.find_evidence(context)]
            if target.verified and target.kind in ("skill", "rule"):
                evidence += new_scripts.find_new_scripts(context, scripts)
            change_days = change_days_by_rule.get(target.id, [])
            date_span = target.select_date_span(list(scan.date_spans))
            results[target.id] = Freshness(
                evidence=_deduplicate_evidence(evidence),
                advisories=(
                    *_iter_unavailable_advisories(repository),
                    *advisories.check_layer_conventions(context),
                    *advisories.check_change_frequency(target, change_days),
                ),
                change_day_count=len(change_days),
                line=date_span.line if date_span else target.line,
            )
        for target_id, advisory in advisories.find_duplicate_statements(contexts).items():
            results[target_id] = results[target_id]._replace(
                advisories=(*results[target_id].advisories, advisory)
            )
        return results, sorted(repository.dependencies)


def _iter_unavailable_advisories(repository: Repository) -> Iterator[Advisory]:
    if error := repository.missing_object_error:
        yield Advisory("unavailable", f"{error.message} {error.fix}")


def _build_context(
    repository: Repository,
    target: FreshnessTarget,
    scan: prose_scan.ProseScan,
    stamp_commit: str,
    claim_results: list[ClaimResult],
) -> AnalysisContext:
    if scan.status in _FINISHED_STATUSES and target.kind == "document":
        return AnalysisContext(repository, target, None, [], [])
    line_bounds = (target.line, target.end + 1 if target.end else 2**31)
    prose = scan.prose[slice(*(bisect_left(scan.prose, (line,)) for line in line_bounds))]
    baseline = find_baseline(repository, target, list(scan.date_spans), stamp_commit)
    return AnalysisContext(repository, target, baseline, claim_results, list(prose))


def _iter_claim_evidence(context: AnalysisContext) -> Iterator[Evidence]:
    compared = set()
    for result in context.claim_results:
        claim = result.claim
        if result.is_stale:
            is_confirmed = claim.path == context.target.path and context.was_confirmed(claim.line)
            if result.verdict == "broken" or not is_confirmed:
                yield make_claim_evidence(result)
        elif context.baseline and result.target and claim.path == context.target.path:
            key = (result.target, claim.syntax == "script", claim.type == "task" and claim.name)
            if key not in compared and (evidence := drift.check_changed_dependency(context, result)):
                yield evidence
            compared.add(key)


def _deduplicate_evidence(evidence_items: list[Evidence]) -> tuple[Evidence, ...]:
    """Keep one evidence per file and message, at its first line, with broken evidence first.

    "changed" evidence is dropped for a file that also lost a flag or a name.
    """
    broken_files = {e.target for e in evidence_items if e.code in ("flag", "symbol")}
    unique_evidence: dict[tuple[str, str], Evidence] = {}
    for evidence in sorted(evidence_items, key=lambda e: (e.severity != "broken", e.line)):
        if evidence.code != "changed" or evidence.target not in broken_files:
            unique_evidence.setdefault((evidence.path, evidence.message), evidence)
    return tuple(unique_evidence.values())
