"""Copy a task for the user's agent to the clipboard."""

from docurator.store.agents.task_prompts import build_task_prompt
from docurator.tui.screens.main import MainScreen

TOPIC_BY_PANE: frozendict[str, str] = frozendict(glossary="glossary", decisions="decisions")
_DEFAULT_TOPIC = "repair"


async def copy_prompt(screen: MainScreen) -> None:
    """Copy the prompt for the selected row's stale claims, or else the prompt of the focused pane."""
    pane = screen.pane
    has_claims = pane.model.list_claims(pane.selected_item)
    topic = _DEFAULT_TOPIC if has_claims else TOPIC_BY_PANE.get(pane.kind, _DEFAULT_TOPIC)
    text = await screen.session.run_read(lambda project: build_task_prompt(project, topic))
    screen.app.copy_to_clipboard(text)  # OSC 52, which a terminal may ignore without a reply
    screen.show_notice(
        "Copied a task for your agent. Its answer comes to the Queue.",
        glyph=("✓", "good"),
        hint=f"If nothing pastes, run `docurator prompt {topic}`",
    )
