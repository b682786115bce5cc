"""The tasks that docurator writes for the user's agent, by topic."""

from docurator.store.core.redaction import RedactedText
from docurator.store.project import Project
lazy from docurator.store.candidates.prompts import build_decisions_prompt, build_glossary_prompt
lazy from docurator.store.repairs.agent_prompt import build_repair_prompt

TOPICS = ("repair", "glossary", "decisions")


def build_task_prompt(project: Project, topic: str, path: str = "") -> RedactedText:
    """Return the task for `topic`, limited to the file or directory `path` if it is not empty."""
    match topic:
        case "repair":
            return build_repair_prompt(project, path)
        case "glossary":
            return build_glossary_prompt(project, path)
        case "decisions":
            return build_decisions_prompt(project, path)
    raise KeyError(topic)
