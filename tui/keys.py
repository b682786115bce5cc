"""The main screen's key bindings, from which the footer, help, palette and docs are generated."""

from typing import NamedTuple


class KeyBinding(NamedTuple):
    """A key binding. `actions/dispatch.py` maps its `name` to a function.

    A binding with a `requirement` applies only to rows whose available actions include its `name`.
    """

    keys: str  # comma-separated Textual key names; the first is displayed
    name: str
    label: str
    help: str
    requirement: str = ""

    @property
    def display_keys(self) -> list[str]:
        return [_DISPLAY_NAMES.get(key, key) for key in self.keys.split(",")]


_DISPLAY_NAMES = {
    "question_mark": "?",
    "slash": "/",
    "colon": ":",
    "escape": "esc",
    "down": "↓",
    "up": "↑",
    "pagedown": "pgdn",
    "pageup": "pgup",
}
PANES = ("queue", "glossary", "decisions", "board", "skills", "history", "checks")
_PROPOSAL = "a proposal in the Queue (1)"
_CLAIM = "a row with a stale claim"

BINDING_GROUPS = {
    "Review": [
        KeyBinding("a", "approve_selection", "approve", "Approve, or keep an outside change", _PROPOSAL),
        KeyBinding("A", "approve_all", "approve all", "Approve all that have no warning", _PROPOSAL),
        KeyBinding("r", "reject_selection", "reject", "Reject with a reason, or revert", _PROPOSAL),
        KeyBinding("R", "reject_without_reason", "reject now", "Reject without giving a reason", _PROPOSAL),
        KeyBinding("s", "skip_proposal", "skip", "Skip a proposal", _PROPOSAL),
        KeyBinding("C", "compare_proposal", "compare", "Compare with related entries; keep one", _PROPOSAL),
        KeyBinding("space", "toggle_mark", "mark", "Mark several for one verdict", _PROPOSAL),
        KeyBinding(
            "m", "move_term", "move", "Move a proposed term to another section", "a proposed new term"
        ),
        KeyBinding("u", "undo_journal_entry", "undo", "Undo the last verdict or edit"),
        KeyBinding(
            "U",
            "undo_selection",
            "undo this",
            "Undo an older step; redo an undone edit",
            "a verdict or an edit in History (6)",
        ),
    ],
    "Edit": [
        KeyBinding(
            "e",
            "edit_item",
            "edit",
            "Edit an entry; edit, then approve",
            "an entry or a proposal",
        ),
        KeyBinding("o", "open_editor", "editor", "Open in $EDITOR, at its line", "something that has a file"),
        KeyBinding("n", "create_entry", "new", "Add an entry or a log line"),
        KeyBinding(
            "d",
            "deprecate_entry",
            "deprecate",
            "Deprecate an entry; revive a term",
            "a term or a current decision",
        ),
        KeyBinding(
            "v",
            "verify_entry",
            "verify",
            "Verify that it is still true",
            "a skill, rule, decision, glossary, board or dated document",
        ),
        KeyBinding(
            "p",
            "promote_entry",
            "promote",
            "Promote to a term, decision, rule or skill",
            "a board line, a lesson, a snap, an agent's note or a proposed entry",
        ),
        KeyBinding(
            "x",
            "toggle_completion",
            "check",
            "Mark a checkbox or an intent done",
            "a checkbox in the Board (4) or an active intent",
        ),
        KeyBinding(
            "P",
            "toggle_intent_suspension",
            "suspend",
            "Suspend or resume an intent",
            "an open intent in History (6)",
        ),
        KeyBinding("X", "archive_board_log", "archive", "Archive the board's old log lines", "the Board (4)"),
        KeyBinding(
            "F",
            "fix_findings",
            "fix",
            "Apply the automatic fixes",
            "a fixable finding in Checks (7)",
        ),
        KeyBinding(
            "B",
            "create_baseline",
            "baseline",
            "Add the findings to the baseline",
            "a finding in Checks (7)",
        ),
    ],
    "Stale claims": [
        KeyBinding("E", "edit_claim_line", "edit line", "Edit a stale claim's line in place", _CLAIM),
        KeyBinding("D", "delete_claim_line", "delete line", "Delete a stale claim's line", _CLAIM),
        KeyBinding("i", "ignore_claim", "ignore", "Ignore a stale claim, with a reason", _CLAIM),
        KeyBinding(
            "W", "ignore_file_claims", "ignore file", "Ignore all stale claims of the file or skill", _CLAIM
        ),
        KeyBinding("T", "copy_prompt", "ask agent", "Copy a task for your agent"),
    ],
    "Move": [
        *(
            KeyBinding(str(index), "select_pane", name, f"Go to {name.capitalize()}")
            for index, name in enumerate(PANES, 1)
        ),
        KeyBinding("tab,l", "select_next_pane", "next pane", "Next pane"),
        KeyBinding("shift+tab,h", "select_previous_pane", "previous pane", "Previous pane"),
        KeyBinding("j,down", "move_down", "down", "Next row"),
        KeyBinding("k,up", "move_up", "up", "Previous row"),
        KeyBinding("pagedown", "move_page_down", "page down", "Page down"),
        KeyBinding("pageup", "move_page_up", "page up", "Page up"),
        KeyBinding("g,home", "move_to_first", "top", "First row"),
        KeyBinding("G,end", "move_to_last", "bottom", "Last row"),
        KeyBinding("enter", "open_item", "open", "Open a group, finding or file edit", "a row"),
        KeyBinding("f", "follow_link", "follow", "Follow a link to another entry", "an entry"),
        KeyBinding("escape", "navigate_back", "back", "Back: from zoom, filter, marks or a link"),
    ],
    "View": [
        KeyBinding("slash", "open_filter", "find", "Filter the pane"),
        KeyBinding("S", "cycle_sort_order", "sort", "Change the sort order"),
        KeyBinding("J", "scroll_detail_down", "scroll", "Scroll the detail down"),
        KeyBinding("K", "scroll_detail_up", "scroll up", "Scroll the detail up"),
        KeyBinding("z", "toggle_zoom", "zoom", "Maximize the detail"),
        KeyBinding("c", "show_context", "context", "Show what each agent host loads"),
        KeyBinding("b", "show_branch_diff", "branch", "Show a branch's changes to the memory"),
        KeyBinding("I", "import_past_sessions", "import", "Import past sessions and agents' notes"),
        KeyBinding("t", "toggle_theme", "theme", "Switch between light and dark"),
        KeyBinding("ctrl+r", "reload_project", "reload", "Reload"),
        KeyBinding("colon,ctrl+p", "open_palette", "commands", "Search the commands and all entries"),
        KeyBinding("question_mark", "show_help", "help", "Help"),
        KeyBinding("ctrl+z", "suspend_app", "shell", "Suspend to the shell"),
        KeyBinding("q,ctrl+c", "quit_app", "quit", "Quit"),
    ],
}
KEY_BINDINGS = [key for group in BINDING_GROUPS.values() for key in group]
BINDINGS_BY_NAME = {key.name: key for key in KEY_BINDINGS}
