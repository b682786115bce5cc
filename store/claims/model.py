"""Claims and their verdicts. All fields are plain data, so results can be cached."""

from typing import Any, Literal, NamedTuple

type ClaimType = Literal[
    "path",
    "link",
    "import",
    "glob",
    "symbol",
    "subcommand",
    "flag",
    "task",
    "tool",
    "version",
    "skill",
    "count",
    "value",
]
type Verdict = Literal["broken", "doubtful", "holds"]
PROJECT_NAME = "version"  # the `owner` of a claim about the project's own version
OWN_PROGRAM = "."  # the `owner` of an argument of the project's program that is not named, as in `cargo run`


class Commit(NamedTuple):
    id: str
    day: str
    subject: str


class Claim(NamedTuple):
    """A span of one line that asserts something about the repository.

    `line` is 1-based. `column` is the 0-based character offset of `token` in `Source.lines[line - 1]`.
    """

    path: str
    line: int
    column: int
    type: ClaimType
    token: str  # exactly as written
    name: str = ""  # the normalized token: a relative path, an identifier or a version constraint
    owner: str = ""  # the task's runner, the flag's or subcommand's program, or the version's product
    directory: str = ""  # the parent tree node or list item, or the working directory of the command
    command: str = ""  # the command's text from its program to the end of the line
    syntax: str = "span"  # span, text, word (of prose), command, script, tree, code, key or field
    is_example: bool = False
    is_hedged: bool = False  # its sentence mentions a removal, possibly of something else

    @property
    def end_column(self) -> int:
        return self.column + len(self.token)


class ClaimResult(NamedTuple):
    """The verdict on `claim`. `replacement`, if not None, is the text for the span of `claim.token`."""

    claim: Claim
    verdict: Verdict
    # gone, renamed, case, flag, target, symbol, tool, version, value, skill, mismatch or never
    code: str = ""
    message: str = ""
    summary: str = ""  # a clause for a row, as in "publish.py is gone"; also the key in a baseline
    replacement: str | None = None
    commit: Commit | None = None  # the commit that made the claim false; None if uncommitted or unknown
    target: str = ""  # the file or directory that the claim resolves to, or that has the evidence
    renamed_to: str = ""  # the new path from the root, or the new name
    base: str = ""  # the id of the last commit at which the claim held

    @property
    def is_stale(self) -> bool:
        return self.verdict in ("broken", "doubtful")

    def downgrade_verdict(self) -> ClaimResult:
        """Return this result as a doubtful one, which keeps its evidence and has no replacement."""
        return self._replace(verdict="doubtful", replacement=None, renamed_to="")


class ClaimReport(NamedTuple):
    """`results` are in file order, and omit the claims whose verdict is unknown."""

    results: tuple[ClaimResult, ...] = ()
    history_note: str = ""  # why history is incomplete, as in a shallow clone
    error: str = ""  # why git could not answer; then `results` may lack stale claims

    def list_stale(self) -> list[ClaimResult]:
        return [result for result in self.results if result.is_stale]


def serialize_result(result: ClaimResult) -> tuple[Any, ...]:
    return (tuple(result.claim), *result[1:6], result.commit and tuple(result.commit), *result[7:])


def deserialize_result(row: tuple[Any, ...]) -> ClaimResult:
    return ClaimResult._make((Claim._make(row[0]), *row[1:6], row[6] and Commit._make(row[6]), *row[7:]))
