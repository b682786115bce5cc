"""The verification dialog: an entry's text, its evidence and its gate's live output."""

import asyncio
import threading
from contextlib import suppress
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from docurator.store.core.entries import Skill
from docurator.store.freshness import allowlist, gates
from docurator.store.freshness.runner import ProcessResult
from docurator.store.project import Project
from docurator.tui import detail_rendering
from docurator.tui.error_handling import normalize_error
from docurator.tui.geometry import WIDE_LAYOUT_COLUMNS
from docurator.tui.screens.dialog import SCROLL_BINDINGS, Dialog
from docurator.tui.styled_text import BLANK_LINE, Line, build_line
from docurator.tui.widgets.status_bars import KeyBar
from docurator.tui.widgets.text_view import TextView
from docurator.tui.worker_thread import WorkerThread

CONFIRM_RESULT, EDIT_RESULT = "still true", "edit"
_MAX_OUTPUT_CHARACTERS = 20_000
_CONFIRM_HINT, _EDIT_HINT, _RERUN_HINT, _SWITCH_HINT = (
    ("y", "still true"),
    ("e", "edit"),
    ("v", "run gate"),
    ("tab", "switch"),
)
# gate state -> (status label, key hints)
_GATE_STATES = {
    "none": (("", ""), [_CONFIRM_HINT, _EDIT_HINT, _SWITCH_HINT]),
    "asking": (("not run here before", "warn"), [("y", "allow and run"), ("n", "do not run"), _EDIT_HINT]),
    "declined": (("not run", "muted"), [_CONFIRM_HINT, _EDIT_HINT, _RERUN_HINT]),
    "running": (("running…", "accent"), [("n", "cancel the gate"), _SWITCH_HINT]),
    "cancelled": (("cancelled", "warn"), [_RERUN_HINT, _EDIT_HINT]),
    "failed": (("✗ failed", "bad"), [_EDIT_HINT, _RERUN_HINT, _SWITCH_HINT]),
    "passed": (("✓ passed", "good"), [_CONFIRM_HINT, _EDIT_HINT, _RERUN_HINT]),
}


class VerificationData(NamedTuple):
    name: str
    path: str
    line: int  # the first line that has evidence
    text: list[Line]
    evidence: list[Line]
    gated_skill: Skill | None
    is_gate_allowed: bool
    is_broken: bool


class VerifyScreen(Dialog[str]):
    BINDINGS: ClassVar[list[BindingType]] = [
        *SCROLL_BINDINGS,
        *(Binding(key, f"press('{key}')", priority=True) for key in "ynev"),
        Binding("tab", "switch", priority=True),
        Binding("q", "answer(None)", priority=True),
    ]

    def __init__(self, verification: VerificationData, project: Project) -> None:
        super().__init__()
        self._verification, self._is_gate_allowed = verification, verification.is_gate_allowed
        self._gate_worker = WorkerThread(project)
        self._cancel_event = threading.Event()
        self._output, self._is_drawn = "", True
        self._result_lines: list[Line] = []
        self.state = "none"
        self._evidence_view = TextView(
            "evidence", (f"Verify {verification.name}", "heading"), verification.evidence
        )
        self._source_view = TextView("text", (verification.path, "strong"), verification.text)
        self.gate_view, self._hint_bar = TextView("gate"), KeyBar()
        self._text_views = [
            self._source_view,
            self._evidence_view,
            *([self.gate_view] if verification.gated_skill else []),
        ]
        self._source_view.is_active = True

    def compose(self) -> ComposeResult:
        yield Container(self._evidence_view, self._source_view, classes="whole")
        if self._verification.gated_skill:
            yield self.gate_view
        yield self._hint_bar

    def on_mount(self) -> None:
        self._set_gate_state("asking" if self._verification.gated_skill else "none")
        if self._is_gate_allowed:
            self._start_gate()
        self.call_after_refresh(self._source_view.scroll_to_fill_role, "offending")

    def on_resize(self, event: events.Resize) -> None:
        self.query_one(Container).set_class(event.size.width >= WIDE_LAYOUT_COLUMNS, "side-by-side")
        evidence_height = min(
            self._evidence_view.measure_height(event.size.width), event.size.height * 2 // 5
        )
        self._evidence_view.styles.height = (
            evidence_height if event.size.width < WIDE_LAYOUT_COLUMNS else "1fr"
        )

    def on_unmount(self) -> None:
        """Cancel the gate and wait for it to exit, however the screen was closed."""
        self._cancel_event.set()
        self._gate_worker.close(timeout_seconds=None)

    def action_switch(self) -> None:
        self._text_views.append(self._text_views.pop(0))
        for view in self._text_views:
            view.is_active = view is self._text_views[0]
            view.refresh()

    def action_scroll_text(self, rows: int) -> None:
        self._text_views[0].scroll_by_rows(rows)

    def action_press(self, key: str) -> None:
        if self.state == "running":
            if key == "n":
                self._cancel_event.set()
        elif key == "e":
            self.action_answer(EDIT_RESULT)
        elif self.state == "asking":
            if key in "yn":
                self._start_gate() if key == "y" else self._set_gate_state("declined")
        elif key == "v" and self._verification.gated_skill:
            self._start_gate() if self._is_gate_allowed else self._set_gate_state("asking")
        elif key == "y" and _CONFIRM_HINT in _GATE_STATES[self.state][1]:
            self.action_answer(CONFIRM_RESULT)
        elif key == "y":
            self._result_lines = detail_rendering.render_messages(
                "✗", "bad", ["No stamp until the gate passes. `e` edits the skill, `v` runs it again."]
            )
            self._draw_gate_output()

    def _set_gate_state(self, state: str) -> None:
        self.state = state
        title, evidence = self._evidence_view.get_border_labels()[0], self._verification.evidence
        failure_lines = [
            build_line(("✗ broken", "bad"), (" · ", "muted"), "its gate has just failed"),
            *evidence[1:],
        ]
        self._evidence_view.set_lines(
            title, failure_lines if state == "failed" else evidence, reset_scroll=False
        )
        self._hint_bar.set_hints([*_GATE_STATES[state][1], ("j", "scroll"), ("esc", "back")])
        self._draw_gate_output()

    def _draw_gate_output(self) -> None:
        self._is_drawn = True
        if not self._verification.gated_skill:
            return
        lines = [
            build_line((row, "code"), prefix=("$ ", "muted"))
            for row in self._verification.gated_skill.gate.split("\n")
        ]
        if self.state == "asking":
            lines += [
                BLANK_LINE,
                build_line(("This command comes from the repository. Allow it to run here?", "warn")),
            ]
        else:
            rows = self._output.replace("\r\n", "\n").rstrip("\n").split("\n")[-200:] if self._output else []
            lines += [build_line(Text.from_ansi(row).plain) for row in rows] + self._result_lines
        self.gate_view.set_lines(("Gate", "strong"), lines, _GATE_STATES[self.state][0])
        self.gate_view.styles.height = (
            max(self.gate_view.measure_height(self.app.size.width), 6) if self.state == "asking" else "25%"
        )
        self.gate_view.scroll_by_rows(0 if self.state == "asking" else 10**6)

    def _start_gate(self) -> None:
        self._output, self._result_lines, self._cancel_event = "", [], threading.Event()
        self._set_gate_state("running")
        self.run_worker(self._run_gate(), group="gate")

    async def _run_gate(self) -> None:
        loop, skill = asyncio.get_running_loop(), self._verification.gated_skill
        assert skill

        def append_output(text: str) -> None:
            self._output = (self._output + text)[-_MAX_OUTPUT_CHARACTERS:]
            if self._is_drawn:
                self._is_drawn = False
                with suppress(RuntimeError):  # the event loop is closed
                    loop.call_soon_threadsafe(loop.call_later, 0.05, self._draw_if_attached)

        def allow_and_run_gate(project: Project) -> tuple[ProcessResult, str]:
            allowlist.allow_command(project.location, skill.gate)
            return gates.run_gate(project, skill, on_output=append_output, cancel=self._cancel_event)

        try:
            result, warning = await self._gate_worker.submit_job(allow_and_run_gate)
        except Exception as error:
            normalized_error = normalize_error(error)
            self._result_lines = detail_rendering.render_messages(
                "✗", "bad", [f"{normalized_error.message} {normalized_error.fix}"]
            )
            return self._set_gate_state("failed")
        self._is_gate_allowed = True
        exit_summary = "It timed out" if result.timed_out else f"Exit status {result.status}"
        self._result_lines = (
            []
            if result.cancelled
            else [build_line((f"{exit_summary}, after {result.seconds:.1f} s. {warning}", "muted"))]
        )
        return self._set_gate_state(
            "cancelled" if result.cancelled else "failed" if result.status else "passed"
        )

    def _draw_if_attached(self) -> None:
        if self.is_attached:
            self._draw_gate_output()
