"""The result types of `loading`."""

from enum import StrEnum
from typing import NamedTuple


class Load(StrEnum):
    ALWAYS = "always"
    PATH = "path"
    ON_DEMAND = "on-demand"


class LoadedFile(NamedTuple):
    """One text that a host loads. `bytes` and `tokens` measure the part that reaches the model."""

    host: str
    path: str | None  # None for text that docurator injects
    load: Load
    kind: str  # "rules", "import", "skill", "command", "user" (outside the project) or "brief"
    bytes: int
    tokens: int
    cut_line: int = 0  # the first line that does not load whole; 0 if the file is not truncated
    dropped_bytes: int = 0
    scope: tuple[str, ...] = ()  # the globs of the files that trigger a `path` load
    imported_by: str = ""
    listing_tokens: int = 0  # a skill's entry in the skill list, which every session loads


class Omission(NamedTuple):
    """Text that its author expects `host` to load, and that `host` drops without a message."""

    host: str
    path: str
    line: int
    code: str  # "truncated", "hidden", "import-depth", "rule-suffix" or "skill"
    message: str
    fix: str


class HostContext(NamedTuple):
    """What one host loads, in load order, and what it drops."""

    host: str
    title: str
    files: list[LoadedFile]
    omissions: list[Omission]
    external_imports: dict[str, list[str]]  # importing path -> imported paths outside the project

    @property
    def listing_tokens(self) -> int:
        return sum(file.listing_tokens for file in self.files)

    @property
    def always_tokens(self) -> int:
        return self.listing_tokens + sum(file.tokens for file in self.files if file.load == Load.ALWAYS)


class LoadingSummary(NamedTuple):
    """The total of the host that always loads the most, and each file's most eager load, by real path."""

    always_tokens: int = 0
    files: dict[str, LoadedFile] = {}  # noqa: RUF012
