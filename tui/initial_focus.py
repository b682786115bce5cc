"""Choose the pane that has the focus until the user's first key press or click."""

from collections.abc import Mapping

from docurator.tui.panes.list_model import ListModel

_PANES_BY_PRIORITY = ("skills", "checks", "glossary", "decisions", "board")


def choose_initial_pane(models: Mapping[str, ListModel]) -> str:
    """Return the queue if it has rows, else the first pane with a problem, else the first with entries."""
    if models["queue"].items:
        return "queue"
    candidates = [
        *(name for name in _PANES_BY_PRIORITY if models[name].render_headline()),
        *(name for name in _PANES_BY_PRIORITY if models[name].diagnostics),
        *(name for name in _PANES_BY_PRIORITY if name != "checks" and models[name].entries),
    ]
    return next(iter(candidates), "queue")
