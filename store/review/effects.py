"""What a write means for the accepted text and for undo. Every call of `commit_plan` names its effect."""

from typing import NamedTuple

from docurator.store.core.actor import Actor
from docurator.store.core.changes import Plan
from docurator.store.core.errors import DocuratorError


class Authored:
    """The actor wrote or approved the new lines. They become accepted only if the actor is the user."""


class Regenerated(Authored):
    """The actor regenerated a file. It is accepted like authored text, but a script's write can be undone."""


class Mechanical:
    """docurator computed the edit. The same edit is applied to the baseline, which stays on a conflict."""


class AppendOnly:
    """The write adds an immutable history object, so it is neither reviewed nor undone."""


class Keep(NamedTuple):
    """The user accepts `files`, an external edit that is already on disk."""

    files: Plan


class Revert:
    """The user restores accepted text, so the baseline stays."""


class Undo(NamedTuple):
    """The user reverses the write `write_id`. `kept_files` is the external edit that it accepted, if any."""

    write_id: str
    kept_files: Plan


class Redo(NamedTuple):
    """The user repeats the undone write `write_id`."""

    write_id: str


type Effect = Authored | Mechanical | AppendOnly | Keep | Revert | Undo | Redo


def get_journal_role(actor: Actor, effect: Effect, is_verdict: bool) -> str:
    """Return the journal's `actor` value for a write. Only a "person" step can be undone.

    Raise `DocuratorError` if `actor` is not the user and the write is a verdict, an undo or a redo.
    """
    if actor is not Actor.USER and (is_verdict or isinstance(effect, Keep | Revert | Undo | Redo)):
        raise DocuratorError("PERSON_ONLY", "Only a person can give a verdict or undo a write.")
    match actor, effect:
        case _, Undo() | Redo():
            return "undo"
        case _, AppendOnly():
            return "agent"
        case (Actor.USER, _) | (Actor.SCRIPT, Mechanical() | Regenerated()):
            return "person"
    return "agent"
