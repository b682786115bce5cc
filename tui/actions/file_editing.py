"""Edit a file in the user's editor and write the result."""

from collections.abc import Collection

from docurator.store.core.changes import Change
from docurator.store.project import Project
from docurator.store.review import verdicts
from docurator.store.review.file_edits import read_editable_text, save_file_edit
from docurator.store.review.worktrees import open_worktree
from docurator.tui import editor, watcher
from docurator.tui.screens.main import MainScreen


async def edit_file(screen: MainScreen, path: str, line_number: int, worktree: str | None = None) -> None:
    """Edit a temporary copy of `path` and write it as one journal entry.

    A file that the write path would reject is edited in place instead.
    """

    def resolve_project(project: Project) -> Project:
        return project if worktree is None else open_worktree(project, worktree) or project

    def read_source(project: Project) -> tuple[str, str | None, bool]:
        """Return the absolute path, the text if it can be saved, and whether it is a parsable document."""
        target_project = resolve_project(project)
        file_path, text = target_project.resolve_path(path), read_editable_text(target_project, path)
        is_document = bool(target_project.classify_path(path)) and "<<<<<<< " not in (text or "")
        return file_path, text, is_document

    file_path, text, is_document = await screen.session.run_read(read_source)
    if text is None:
        if aborted := editor.run_editor(screen.app, file_path, line_number):
            screen.show_notice(aborted.notice)
        screen.loader.handle_changes({watcher.LAYOUT})
        return
    with editor.edit_temporary_copy(screen.app, path, text, line_number) as result:
        if not isinstance(result, editor.Saved):
            screen.show_notice(result.notice)
            return
        content = result.text

        def save_content(project: Project, confirmed_codes: Collection[str]) -> str:
            if not is_document:
                return save_file_edit(resolve_project(project), path, text, content, confirmed_codes)
            change = Change("edit", "edit", path, {"path": path, "content": content}, text)
            return verdicts.apply_change(resolve_project(project), change, confirmed_codes=confirmed_codes)

        summary = await screen.session.write_with_confirmation(save_content)
        screen.show_success(f"Saved · {summary}.")
