"""Import the agent hosts' past sessions and notes."""

from docurator.store.sessions.importer import import_sessions
from docurator.tui.screens.main import MainScreen


async def import_past_sessions(screen: MainScreen) -> None:
    screen.show_notice("Reading this project's past sessions…")
    report = await screen.session.run_write(import_sessions)
    screen.show_notice(
        f"Imported {report.format_summary()}",
        glyph=("⚠", "warn") if report.warnings else ("✓", "good"),
        hint=next(iter(report.warnings), ""),
    )
