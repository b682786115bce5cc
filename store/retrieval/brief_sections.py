"""Build the sections of a brief. Each builder is a separate function, so it can fail in isolation."""

import time
from collections.abc import Callable

from docurator.store.core.dates import count_days_since
from docurator.store.core.entries import BoardItem, BoardSection, Intent, Lesson, Skill, Term
from docurator.store.core.errors import DocuratorError
from docurator.store.core.proposal import Proposal
from docurator.store.core.text import collapse_whitespace, format_count, normalize_name
from docurator.store.history.work_status import BlockedItem, WorkItem, get_work_status
from docurator.store.project import Project
from docurator.store.retrieval import formatting
from docurator.store.retrieval.budget import BriefSection
from docurator.store.retrieval.formatting import format_field, format_sentence, join_parts
from docurator.store.retrieval.ranking import Ranking
from docurator.store.review import queue, usage_counts
from docurator.store.review.operations import format_change_label, get_kind
from docurator.store.sources import intents
from docurator.store.storage import proposal_table
lazy from docurator.store.claims import load_claim_report
lazy from docurator.store.claims.model import ClaimResult
lazy from docurator.store.freshness import build_skill_report, get_sort_key
lazy from docurator.store.repairs.ranking import rank_results
lazy from docurator.store.retrieval import mentions, unmerged_context
lazy from docurator.store.review.unmerged import list_unmerged_entries

_RECENT_SECONDS = 30 * 24 * 3600
_MAX_LOG_LINES, _MAX_LISTED_PROPOSALS, _MAX_REJECTIONS = 2, 5, 10
_STALE_STATES = ("broken", "drifted", "aging")


def build_work_sections(project: Project, ranking: Ranking) -> list[BriefSection]:
    """Build the board section: introduction, active and blocked work, recent log lines, then to-dos."""
    sections, (active, waiting, log, _day) = project.list_sections(), get_work_status(project)
    intro_sections = [
        candidate
        for candidate in sections[:3]
        if candidate.title
        and candidate.summary
        and not candidate.role
        and not candidate.summary.endswith(":")
    ]
    active_ids = {work_item.id for work_item in active}
    started_plan_paths = {
        plan.path for plan in project.list_plans() if plan.status in ("done", "in-progress")
    }
    todo_items = [
        item
        for item in project.list_items()
        if (item.checked is False or (item.checked is None and item.role == "queue" and not item.depth))
        and item.role in ("active", "queue", "")
        and item.id not in active_ids
        and not (item.role == "queue" and started_plan_paths.intersection(item.links))
    ]
    todo_items.sort(key=lambda item: ("active", "queue", "").index(item.role))
    ordered_entries = [
        *intro_sections[:1],
        *active[:3],
        *waiting[:3],
        *log[:_MAX_LOG_LINES],
        *active[3:],
        *waiting[3:],
        *todo_items,
    ]

    def format_entry(entry: BoardSection | WorkItem | BlockedItem | BoardItem) -> str:
        if isinstance(entry, WorkItem):
            progress = f", {entry.done} of {entry.total} done" if entry.total else ""
            return f"- In progress: {entry.title} (`{collapse_whitespace(entry.path)}`{progress})"
        if isinstance(entry, BlockedItem):
            days = f" for {format_count(entry.days, 'day')}" if entry.days else ""
            return f"- Waiting on {entry.who or 'a human'}{days}: {entry.what}"
        if isinstance(entry, BoardItem):
            return f"- {'Logged' if entry.role == 'log' else 'To do'}: {entry.text}"
        is_truncated = entry.summary.endswith("…")
        return f"- {entry.title}: " + (
            collapse_whitespace(project.read_entry_text(entry).partition("\n")[2])
            if is_truncated
            else entry.summary
        )

    heading = "Where work stands" + (f" (`{collapse_whitespace(sections[0].path)}`)" if sections else "")
    section = BriefSection(heading, ordered_entries, format_entry, 2, "Board lines", "docurator list board")
    return [
        ranking.rank_section("board", section, lambda e: e.item.id if isinstance(e, BlockedItem) else e.id)
    ]


def build_intent_sections(project: Project, ranking: Ranking) -> list[BriefSection]:
    def format_entry(intent: Intent) -> str:
        snap = intents.load_snap(project, intent.snap_ids[-1]) if intent.snap_ids else None
        snap_summary = (
            join_parts(
                format_field("Latest snap", snap.what),
                format_sentence(snap.why),
                format_field("Next", snap.next),
            )
            if snap
            else ""
        )
        return join_parts(
            f"- **{collapse_whitespace(intent.what)}** ({intent.id})",
            format_field("Why", intent.why),
            snap_summary,
        )

    active = [intent for intent in reversed(intents.list_intents(project)) if intent.status == "active"]
    return [
        ranking.rank_section(
            "intent",
            BriefSection("Active intents", active, format_entry, 1.5, "Intents", "docurator inspect"),
        )
    ]


def build_decision_sections(project: Project, ranking: Ranking) -> list[BriefSection]:
    """Build the section of active decisions: those listed on the board first, then newest first."""
    active = [
        decision
        for decision in reversed(project.list_decisions())
        if decision.status == "active" and not decision.is_uncertain
    ]
    active.sort(key=lambda decision: (bool(decision.board_line), decision.date), reverse=True)
    section = BriefSection(
        "Decisions already made: do not ask again",
        active,
        lambda decision: formatting.format_decision_line(decision, ranking.unreviewed_ids),
        3,
        "Decisions",
        "docurator list decisions",
    )
    return [ranking.rank_section("decision", section)]


def build_term_sections(project: Project, ranking: Ranking) -> list[BriefSection]:
    usage_counts = _get_usage_counts(project, "term")
    ranked_terms = sorted(
        (term for term in project.list_terms() if not term.is_uncertain),
        key=lambda t: -t.frequency - (usage_counts.get(normalize_name(t.name), 0) if usage_counts else 0),
    )

    def format_entry(term: Term) -> str:
        if term.status != "deprecated":
            return formatting.format_term_line(term, ranking.unreviewed_ids)
        successor = mentions.find_successor(project, term)
        return formatting.format_deprecated_line(term, successor, ranking.unreviewed_ids)

    current_terms = [term for term in ranked_terms if term.status != "deprecated"]
    deprecated_terms = [term for term in ranked_terms if term.status == "deprecated"]
    return [
        ranking.rank_section(
            "term", BriefSection(heading, entries, format_entry, weight, heading, "docurator list terms")
        )
        for heading, entries, weight in (
            ("Terms", current_terms, 3.0),
            ("Deprecated names", deprecated_terms, 0.7),
        )
    ]


def build_unmerged_sections(project: Project, ranking: Ranking) -> list[BriefSection]:
    """Build the sections of entries from other worktrees, one for each kind."""
    entries = list_unmerged_entries(project) if project.location.has_linked_worktrees() else []
    return [
        ranking.rank_section(
            kind,
            BriefSection(
                f"{label} {unmerged_context.HEADING}",
                [unmerged for unmerged in reversed(entries) if unmerged.kind == kind],
                unmerged_context.format_unmerged_line,
                0.7,
                f"Unmerged {label.lower()}",
                "docurator search WORDS",
            ),
            lambda unmerged: unmerged.entry.id,
        )
        for kind, label in (("decision", "Decisions"), ("term", "Terms"))
        if entries
    ]


def _get_usage_counts(project: Project, kind: str) -> dict[str, int]:
    """Return local usage counts by name, or {} if the state database is unreadable.

    Counts affect only the order, so that error must not remove entries from the brief.
    """
    try:
        return {name: usage.unfolded_count for name, usage in usage_counts.load_usage(project, kind).items()}
    except DocuratorError:
        return {}


def list_claim_errors(project: Project) -> list[str]:
    """Return a message if the claim analysis failed or timed out, so that stale claims may be missing."""
    error = load_claim_report(project).error if project.list_paths("rules", "skill") else ""
    return [f"Stale instructions may be missing here. {error}"] if error else []


def build_broken_rule_sections(project: Project, _: Ranking) -> list[BriefSection]:
    rule_paths = set(project.list_paths("rules"))
    results = load_claim_report(project).results if rule_paths else ()
    broken_results = {
        (result.claim.path, result.message): result
        for result in results
        if result.verdict == "broken" and result.claim.path in rule_paths
    }

    def format_entry(result: ClaimResult) -> str:
        claim = result.claim
        advice = f"Read `{claim.token}` as `{result.replacement}`." if result.replacement else ""
        return join_parts(f"- `{claim.path}:{claim.line}`", format_sentence(result.message), advice)

    entries = rank_results(project, broken_results.values()) if broken_results else []
    return [
        BriefSection(
            "Broken rules: do not rely on these lines",
            entries,
            format_entry,
            1,
            "Broken rules",
            "docurator check",
        )
    ]


def build_stale_skill_sections(project: Project, ranking: Ranking) -> list[BriefSection]:
    if not project.list_paths("skill"):
        return []
    report, usage_counts = build_skill_report(project), _get_usage_counts(project, "skill")

    def format_entry(skill: Skill) -> str:
        freshness = report[skill.id]
        age_days = count_days_since(freshness.verified) if freshness.verified else None
        verified_text = (
            "never verified" if age_days is None else f"last verified {format_count(age_days, 'day')} ago"
        )
        reasons = [format_sentence(evidence.message) for evidence in freshness.evidence[:2]]
        return join_parts(
            f"- **{skill.name}** (`{skill.path}`) is {freshness.state}, {verified_text}.", *reasons
        )

    stale_skills = [skill for skill in project.list_skills() if report[skill.id].state in _STALE_STATES]
    stale_skills.sort(
        key=lambda skill: get_sort_key(report[skill.id], usage_counts.get(normalize_name(skill.name), 0))
    )
    section = BriefSection(
        "Stale skills: their steps may be wrong",
        stale_skills,
        format_entry,
        1,
        "Stale skills",
        "docurator list skills",
    )
    return [ranking.rank_section("skill", section)]


def build_lesson_sections(project: Project, ranking: Ranking) -> list[BriefSection]:
    def format_entry(lesson: Lesson) -> str:
        return join_parts(f"- **{lesson.title}** (`{lesson.path}`)", format_sentence(lesson.rule))

    relevant_lessons = (
        ranking.select_relevant("lesson", project.list_lessons(), lambda lesson: lesson.id)
        if ranking.ranks
        else []
    )
    return [
        BriefSection(
            "Lessons that bear on this task",
            relevant_lessons,
            format_entry,
            1,
            "Lessons",
            "docurator search WORDS",
            2,
        )
    ]


def build_review_sections(project: Project, _: Ranking) -> list[BriefSection]:
    def format_entry(entry: Proposal | str) -> str:
        if isinstance(entry, str):
            return entry
        state = (
            format_field("rejected", entry.reason or "no reason was given") if entry.decided_at else "waiting"
        )
        is_external_edit = get_kind(entry.change).is_external
        change_label = (
            f"Direct edit of {entry.change.title}" if is_external_edit else format_change_label(entry.change)
        )
        return f'- "{collapse_whitespace(change_label)}" ({entry.id}), {state}'

    outbox_proposals = queue.collect_outboxes(project)
    pending_count = queue.count_pending_proposals(project) + len(outbox_proposals)
    newest_proposals = [
        *outbox_proposals[::-1],
        *proposal_table.list_newest_pending(project.database, _MAX_LISTED_PROPOSALS),
    ]
    count_line = f"- {format_count(pending_count, 'proposal')} waiting for the user to review in `docurator`."
    rejected = proposal_table.list_rejected(project.database, time.time() - _RECENT_SECONDS, _MAX_REJECTIONS)
    queue_entries = [count_line, *newest_proposals[:_MAX_LISTED_PROPOSALS]] if pending_count else []
    return [
        BriefSection(
            "Review queue", queue_entries, format_entry, 0.4, "Queue lines", "docurator list queue", 1
        ),
        BriefSection(
            "Recently rejected", rejected, format_entry, 1, "Rejections", "docurator brief --budget BYTES"
        ),
    ]


def list_unreadable_file_messages(project: Project) -> list[str]:
    """Return a message per unreadable file, so that an agent does not assume the memory is empty."""
    codes = ("NOT_UTF8", "CONFLICT_MARKERS", "TOO_LARGE", "UNREADABLE", "NOT_CHECKED_OUT")
    return [
        diagnostic.message
        for diagnostic in project.list_diagnostics("glossary", "decisions", "board")
        if diagnostic.code in codes
    ]


SECTION_BUILDERS: list[Callable[[Project, Ranking], list[BriefSection]]] = [
    build_work_sections,
    build_intent_sections,
    build_decision_sections,
    build_term_sections,
    build_unmerged_sections,
    build_broken_rule_sections,
    build_stale_skill_sections,
    build_lesson_sections,
    build_review_sections,
]
