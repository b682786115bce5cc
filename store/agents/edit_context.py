"""Give an agent the decisions that govern the files that it edits."""

from docurator.store.agents.edit_filter import find_owning_project
from docurator.store.agents.edit_tools import parse_edits
from docurator.store.agents.hosts import MAX_CONTEXT_BYTES, HookEvent
from docurator.store.agents.scope_filter import filter_candidate_paths
from docurator.store.agents.session import AgentSession
from docurator.store.core.text import normalize_nfc
from docurator.store.project import Project
lazy from docurator.store.agents.prompt_context import PromptContextBuilder
lazy from docurator.store.review.unreviewed_markers import find_unreviewed_ids
lazy from docurator.store.sources.decisions.governed_paths import list_governing_decisions


def _resolve_candidate(project: Project, file_path: str) -> tuple[Project, str] | None:
    """Return the project that contains `file_path` and the path in it, unless no decision governs it."""
    owner = find_owning_project(project, file_path)
    if owner is None:
        return None
    path = normalize_nfc(owner.make_relative_path(file_path))
    return (owner, path) if not path.startswith("../") and filter_candidate_paths(owner, [path]) else None


def add_governing_decisions(project: Project, builder: PromptContextBuilder, file_paths: list[str]) -> None:
    for owner, path in filter(None, (_resolve_candidate(project, file_path) for file_path in file_paths)):
        if decisions := [decision for decision, _ in list_governing_decisions(owner, [path])]:
            unreviewed_ids = find_unreviewed_ids(owner, [decision.path for decision in decisions])
            builder.add_governing_decisions(path, decisions, unreviewed_ids)


def build_edit_context(project: Project, event: HookEvent, session: AgentSession) -> str:
    """Return the unsent decisions that govern the files of the tool call `event`, and save `session`.

    If the host takes no context at a tool call, return "" and defer the files to the next prompt.
    """
    file_paths = [
        edit.file_path for edit in parse_edits(event) if _resolve_candidate(project, edit.file_path)
    ]
    if not file_paths:
        return ""
    if not session.accepts_tool_context:
        session.defer_edited_paths(file_paths)
        return ""
    builder = PromptContextBuilder(session, MAX_CONTEXT_BYTES)
    add_governing_decisions(project, builder, file_paths)
    if builder.text:
        session.save_state()
    return builder.text
