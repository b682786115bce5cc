"""Handle one hook event. Steps are isolated, so an error in one does not abort the others."""

import os
import time

from docurator.store.agents import hosts
from docurator.store.agents.hosts import MAX_CONTEXT_BYTES, HookEvent, HookResponse
from docurator.store.agents.session import AgentSession
from docurator.store.agents.skill_usage import detect_used_skills
from docurator.store.core.errors import ErrorCollector
from docurator.store.core.redaction import RedactedText, redact_text
from docurator.store.core.text import escape_control_characters, format_count, normalize_name
from docurator.store.project import Project
lazy from docurator.store.agents import edit_context, prompt_context, scope_filter, verdict_notifications
lazy from docurator.store.agents.background_analysis import continue_in_background
lazy from docurator.store.agents.edit_filter import select_intercepted_edits
lazy from docurator.store.agents.edit_interception import queue_edits
lazy from docurator.store.agents.stale_notices import StaleClaimTracker
lazy from docurator.store.retrieval import decision_relevance, mentions
lazy from docurator.store.retrieval.brief import build_brief
lazy from docurator.store.retrieval.tokenizer import strip_code
lazy from docurator.store.review.nested_outboxes import adopt_ancestor_outboxes
lazy from docurator.store.review.queue import collect_outboxes, count_pending_proposals
lazy from docurator.store.review.unreviewed_markers import find_unreviewed_ids
lazy from docurator.store.review.usage_counts import record_uses

# Characters scanned at each end of a prompt; the middle is assumed to be pasted text.
_PROMPT_EDGE_LENGTH = 30_000
_HOSTS_WITHOUT_COMPACTION_EVENT = ("gemini", "cursor", "copilot")
_BRIEF_INTERVAL = 30  # Prompts between briefs on those hosts.


class HookHandler:
    """Build the response to one event. `errors` collects failure messages for the app to display."""

    def __init__(self, project: Project, event: HookEvent) -> None:
        self._project, self._event = project, event
        self.errors = ErrorCollector()
        self._try_call = self.errors.try_call

    def handle_event(self) -> HookResponse:
        handlers = {
            hosts.START: self._handle_session_start,
            hosts.SUBAGENT: self._handle_subagent_start,
            hosts.PROMPT: self._handle_prompt,
            hosts.COMMAND: self._handle_tool_call,
            hosts.TOOL: self._handle_tool_call,
        }
        self._try_call(self._import_outbox)
        return self._try_call(handlers.get(self._event.kind, dict)) or {}

    def _import_outbox(self) -> None:
        """Import the outbox, which is lost if its worktree is deleted.

        Hooks run outside the agent's sandbox, so they can write to the state database.
        """
        if self._event.directory != self._project.root:
            adopt_ancestor_outboxes(self._project.location, self._event.directory)
        outbox_directory = os.path.join(self._project.location.local_dir, "outbox")
        if os.path.isdir(outbox_directory) and any(
            name.endswith(".json") for name in os.listdir(outbox_directory)
        ):
            collect_outboxes(self._project)

    def _build_brief(self, max_bytes: int = MAX_CONTEXT_BYTES) -> RedactedText:
        """Return the brief, limited to `max_bytes`.

        Building it scans for external edits, and the first scan records the accepted baseline.
        """
        budget = self._try_call(lambda: self._project.settings["brief_bytes"]) or max_bytes
        with continue_in_background(self._project):
            result = self._try_call(lambda: build_brief(self._project, budget=min(budget, max_bytes)))
        self.errors += result.failures if result else []
        return result.text if result else redact_text("")

    def _handle_subagent_start(self) -> HookResponse:
        return hosts.build_context_response(self._event, self._build_brief())

    def _handle_session_start(self) -> HookResponse:
        session = AgentSession(self._project.location, self._event)
        if session.is_new:
            session.last_verdict_time = time.time()  # The brief already lists earlier rejections.
        if self._event.get_string("source") not in ("resume", "fork"):
            session.reset_context()
        # Gemini CLI discards this event's context after `/clear`, so the next prompt carries the brief.
        is_brief_deferred = (self._event.host, self._event.get_string("source")) == ("gemini", "clear")
        if is_brief_deferred:
            session.prompt_count = _BRIEF_INTERVAL
        session.save_state()
        text = redact_text("") if is_brief_deferred else self._build_brief()
        self._try_call(StaleClaimTracker(self._project, self._event).record_baseline)
        self._try_call(lambda: decision_relevance.validate_all_files(self._project))
        self._try_call(lambda: scope_filter.update_record(self._project))
        pending_count = self._try_call(lambda: count_pending_proposals(self._project)) or 0
        notice = (
            f"docurator: {format_count(pending_count, 'item')} waiting for review. Run `docurator` to review."
        )
        return hosts.build_context_response(self._event, text, redact_text(notice) if pending_count else None)

    def _handle_prompt(self) -> HookResponse:
        project, event = self._project, self._event
        prompt = truncate_prompt(event.prompt)
        session = AgentSession(project.location, event)
        session.prompt_count += 1
        should_resend_brief = (
            event.host in _HOSTS_WITHOUT_COMPACTION_EVENT and session.prompt_count > _BRIEF_INTERVAL
        )
        if should_resend_brief:
            session.reset_context()
        context_builder = prompt_context.PromptContextBuilder(
            session, MAX_CONTEXT_BYTES // 3 if should_resend_brief else MAX_CONTEXT_BYTES
        )
        if not event.get_string("agent_id"):
            context_builder.add_verdicts(
                self._try_call(
                    lambda: verdict_notifications.list_verdict_notifications(
                        project, event, session.last_verdict_time
                    )
                )
                or []
            )
            tracker = StaleClaimTracker(project, event)
            self._try_call(
                tracker.record_baseline
                if session.is_new
                else lambda: context_builder.add_stale_claims(tracker)
            )
        if paths := session.pop_deferred_paths():
            self._try_call(lambda: edit_context.add_governing_decisions(project, context_builder, paths))
        term_mentions = self._try_call(lambda: mentions.find_mentions(project, prompt)) or []
        decisions = self._try_call(lambda: decision_relevance.find_prompt_decisions(project, prompt)) or []
        if term_mentions or decisions:
            paths = [
                *(project.list_paths("glossary") if term_mentions else ()),
                *(decision.path for decision in decisions),
            ]
            unreviewed_ids = self._try_call(lambda: find_unreviewed_ids(project, paths)) or set()
            context_builder.add_decisions(decisions, unreviewed_ids)
            context_builder.add_terms(project, term_mentions, unreviewed_ids)
        if project.location.has_linked_worktrees():
            local_ids = {mention.term.id for mention in term_mentions} | {entry.id for entry in decisions}
            self._try_call(lambda: context_builder.add_unmerged_entries(project, prompt, local_ids))
        if event.is_from_user:
            names = {normalize_name(mention.term.name) for mention in term_mentions if not mention.is_avoided}
            self._record_uses([*(("term", name) for name in names), *self._collect_skill_uses(session)])
        session.save_state()
        brief_text = (
            self._build_brief(MAX_CONTEXT_BYTES - len(context_builder.text.encode()))
            if should_resend_brief
            else ""
        )
        return hosts.build_context_response(event, redact_text(brief_text + context_builder.text))

    def _handle_tool_call(self) -> HookResponse:
        if intercepted_edits := select_intercepted_edits(self._project, self._event):
            reason = redact_text(escape_control_characters(queue_edits(self._event, intercepted_edits)))
            return hosts.build_deny_response(self._event, reason) if reason else {}
        session = AgentSession(self._project.location, self._event)
        if uses := self._collect_skill_uses(session):
            self._record_uses(uses)
            session.save_state()
        text = self._try_call(lambda: edit_context.build_edit_context(self._project, self._event, session))
        return hosts.build_context_response(self._event, redact_text(text)) if text else {}

    def _collect_skill_uses(self, session: AgentSession) -> list[tuple[str, str]]:
        """Return the event's skill uses that were not yet counted in this turn.

        Where use is inferred, naming a skill and then reading its file in the same turn counts once.
        """
        names = (
            set(self._try_call(lambda: detect_used_skills(self._project, self._event)) or ())
            - session.counted_skills
        )
        session.counted_skills |= names
        return [("skill", name) for name in names]

    def _record_uses(self, uses: list[tuple[str, str]]) -> None:
        if uses:
            self._try_call(lambda: record_uses(self._project, uses, self._event.session))


def truncate_prompt(prompt: str) -> str:
    prose = strip_code(prompt) if len(prompt) > 2 * _PROMPT_EDGE_LENGTH else prompt
    if len(prose) <= 2 * _PROMPT_EDGE_LENGTH:
        return prose
    return f"{prose[:_PROMPT_EDGE_LENGTH]}\n.\n{prose[-_PROMPT_EDGE_LENGTH:]}"
