"""Result types of staleness analysis. All are plain data, so that they can be cached."""

from typing import NamedTuple

from docurator.store.claims.model import ClaimResult, Commit

STATES = ("broken", "drifted", "aging", "undated", "fresh")  # worst first


class Evidence(NamedTuple):
    """One indication that the text at `path` and `line` is stale."""

    path: str
    line: int
    severity: str  # broken, drifted
    code: str  # a `ClaimResult.code`, or gate, changed, term, decision or added
    message: str
    summary: str  # for a list row, as in "publish.py dropped --publish"
    since: str = ""  # the date of the change, if known
    commits: tuple[Commit, ...] = ()  # newest first
    target: str = ""  # the referenced file
    renamed_to: str = ""
    base: str = ""  # the commit to diff `target` against
    fingerprint: str = ""  # stable for the same finding, so that a stamp can acknowledge it
    stale: str = ""  # for a claim: its token
    replacement: str | None = None


def make_claim_evidence(result: ClaimResult) -> Evidence:
    claim, commit = result.claim, result.commit
    return Evidence(
        claim.path,
        claim.line,
        "broken" if result.verdict == "broken" else "drifted",
        result.code,
        result.message,
        result.summary,
        commit.day if commit else "",
        (commit,) if commit else (),
        result.target,
        result.renamed_to,
        result.base,
        result.target if claim.type == "path" else result.message,
        claim.token,
        result.replacement,
    )


class Advisory(NamedTuple):
    """An informational message. Only "unavailable" affects `Freshness.state`: it excludes "fresh"."""

    code: str  # no-check, wrong-layer, passing-state, repeated, unknown, unavailable
    message: str
    line: int = 0


class GateRun(NamedTuple):
    timestamp: float
    status: int  # the exit status; 124 after a timeout
    seconds: float
    command: str
    arguments: tuple[str, ...] = ()
    timed_out: bool = False

    @property
    def passed(self) -> bool:
        return self.status == 0


class Freshness(NamedTuple):
    state: str = "undated"  # one of STATES
    verified: str = ""
    reasons: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()  # broken first
    advisories: tuple[Advisory, ...] = ()
    runs: tuple[GateRun, ...] = ()  # newest first
    change_day_count: int = 0  # for a rule: days with a change in the last 90
    kind: str = ""  # skill, rule, decision, glossary, board, document
    path: str = ""
    line: int = 1  # of the verification date, else the target's first line
