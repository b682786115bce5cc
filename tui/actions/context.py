"""Open the context screen."""

from contextlib import suppress
from functools import partial

from docurator.store.agents.context_report import build_context_report, resolve_context_path
from docurator.store.loading.host_settings import list_hosts_in_use
from docurator.store.loading.hosts import HOST_RULES
from docurator.store.loading.model import HostContext
from docurator.store.loading.tree import WorkTree
from docurator.store.project import Project
from docurator.tui.screens.context import ContextScreen
from docurator.tui.screens.main import MainScreen
from docurator.tui.screens.prompts import InputDialog
from docurator.tui.screens.session import Cancelled


def _load_contexts(path: str, project: Project) -> list[HostContext]:
    """Return every host's context. The first is the one whose total the headline displays."""
    hosts_in_use = list_hosts_in_use(WorkTree(project))
    contexts = build_context_report(project, resolve_context_path(project, path, project.root), [*HOST_RULES])
    return sorted(contexts, key=lambda context: (context.host not in hosts_in_use, -context.always_tokens))


async def show_context(screen: MainScreen) -> None:
    path, host = "", ""
    with suppress(Cancelled):
        while True:
            contexts = await screen.session.run_read(partial(_load_contexts, path))
            request = await screen.session.show_dialog(
                ContextScreen(contexts, host or contexts[0].host, path)
            )
            host = request.host
            dialog = InputDialog("Path", "a directory to start in, or a file to read", "show")
            path = await screen.session.show_dialog(dialog)
