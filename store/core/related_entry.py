"""A reference to an entry or pending proposal on the same subject as some text."""

from typing import NamedTuple

PROPOSAL_KIND = "proposal"


class RelatedEntry(NamedTuple):
    kind: str  # as in search, or `PROPOSAL_KIND`
    id: str
    title: str
    path: str = ""  # "" for a proposal
    line: int = 0  # the first line of the passage that contains `excerpt`
    excerpt: str = ""  # the sentence that matches
    status: str = ""  # of a term or decision
    branch: str = ""  # of a proposal, or of an entry that is approved in another worktree

    @property
    def location(self) -> str:
        return f"@{self.branch}" if self.branch else f"{self.path}:{self.line}" if self.path else ""
