"""Verify an entry: display it with its evidence, run its gate, and stamp it if it is accurate."""

from functools import partial

from docurator.store import freshness
from docurator.store.core.entries import Rule, Skill
from docurator.store.freshness import allowlist
from docurator.store.freshness.stamp import write_verification_date
from docurator.store.freshness.targets import get_target
from docurator.store.project import Project
from docurator.tui import detail_rendering
from docurator.tui.actions.file_editing import edit_file
from docurator.tui.panes import evidence
from docurator.tui.screens.main import MainScreen
from docurator.tui.screens.verify import EDIT_RESULT, VerificationData, VerifyScreen
from docurator.tui.styled_text import build_line
from docurator.tui.widgets.pane import Pane


def _load_verification_data(key: str, project: Project) -> VerificationData:
    target = get_target(project, key)
    entry_freshness = (freshness.build_skill_report if target.kind == "skill" else freshness.build_report)(
        project
    )[key]
    skill = next((skill for skill in project.list_skills() if skill.id == key and skill.gate), None)
    marked_lines = [
        evidence_item.line for evidence_item in entry_freshness.evidence if evidence_item.code != "gate"
    ]
    text = "\n".join(project.read_text(target.path).split("\n")[target.line - 1 : target.end or None])
    return VerificationData(
        target.name,
        target.path,
        min(marked_lines, default=target.line),
        detail_rendering.render_numbered_lines(text, marked_lines, first_line_number=target.line),
        [
            build_line(evidence.render_verification_status(entry_freshness)),
            *evidence.render_freshness(project, entry_freshness, include_excerpts=False),
        ],
        skill,
        skill is not None and allowlist.is_allowed(project.location, skill.gate),
        any(
            evidence_item.severity == "broken" and evidence_item.code != "gate"
            for evidence_item in entry_freshness.evidence
        ),
    )


def _find_next_stale_key(pane: Pane) -> str:
    """Return the key of the next row if it is a stale skill or rule, or else "".

    Stamping moves a skill down the list, so the cursor advances to that row instead of following it.
    """
    next_items = pane.items[pane.cursor + 1 : pane.cursor + 2] if pane.kind == "skills" else []
    entry_freshness = (
        pane.model.get_freshness(next_items[0])
        if next_items and isinstance(next_items[0], Skill | Rule)
        else None
    )
    return (
        pane.model.get_key(next_items[0])
        if entry_freshness and entry_freshness.state in evidence.STALE_STATES
        else ""
    )


async def verify_entry(screen: MainScreen) -> None:
    key = screen.pane.model.get_verification_key(screen.pane.selected_item)
    pane, next_key = screen.pane, _find_next_stale_key(screen.pane)
    while True:
        verification = await screen.session.run_read(partial(_load_verification_data, key))
        if (
            await screen.session.show_dialog(VerifyScreen(verification, screen.session.project))
            != EDIT_RESULT
        ):
            break
        await edit_file(screen, verification.path, verification.line)
    await screen.session.run_write(lambda project: write_verification_date(project, key))
    if next_key and not verification.is_broken:
        pane.reveal_item(next_key)
    screen.show_success(
        f"Stamped {verification.name} with today's date."
        + " It stays broken until its reference is repaired." * verification.is_broken
    )
