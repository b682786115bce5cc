"""The party on whose behalf a process writes. Each entry point determines it once."""

from enum import Enum


class Actor(Enum):
    USER = "user"  # a person at a terminal, outside an agent's shell
    SCRIPT = "script"  # a process with neither a terminal nor the environment of an agent host
    AGENT = "agent"
    HOOK = "hook"  # an agent host's hook, which must not do slow work
