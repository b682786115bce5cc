"""Pick a branch and show what it does to the memory."""

from contextlib import suppress
from functools import partial

from docurator.store.project import Project
from docurator.store.pull_requests.revisions import Branch, find_default_branch, list_unmerged_branches
from docurator.store.workspace.branch import get_branch
from docurator.tui.screens.branch_diff import BranchDiffScreen
from docurator.tui.screens.main import MainScreen
from docurator.tui.screens.prompts import InputDialog, PickerDialog
from docurator.tui.screens.session import Cancelled
from docurator.tui.styled_text import Span, build_text


def _load_branches(base: str, project: Project) -> tuple[str, list[Branch]]:
    location = project.location
    base = base or find_default_branch(location) or get_branch(location) or "HEAD"
    return base, list_unmerged_branches(location, base)


def _describe_branch(branch: Branch) -> tuple[Span, Span]:
    label = build_text(
        branch.name, (" (current)" * branch.is_current, "accent"), (f"  {branch.subject}", "muted")
    )
    return label, (branch.day, "muted")


async def show_branch_diff(screen: MainScreen) -> None:
    session, base = screen.session, ""
    with suppress(Cancelled):
        while True:
            base, branches = await session.run_read(partial(_load_branches, base))
            title = f"Compare with {base}" if branches else f"Every branch is merged into {base}"
            options = [*map(_describe_branch, branches), (("Another base…", "muted"), "")]
            index = await session.show_dialog(PickerDialog(title, options))
            if index == len(branches):
                base = await session.show_dialog(InputDialog("Base", "a branch, tag or commit", "use"))
            else:
                branch = branches[index]
                await session.show_dialog(
                    BranchDiffScreen(session.project.root, base, branch.name, branch.ref)
                )
