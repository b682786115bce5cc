"""Weigh the signals of each stale result: drop an unlikely warning, and downgrade an unlikely error.

The weights are the log-odds of a logistic regression on model-labelled warnings in public repositories.
docs/performance.md has the method.
"""

import re

from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.model import ClaimResult
from docurator.store.claims.signals import SignalReader

_INTERCEPT = 0.6
# Signs that the text is an example, an account of the past, or about another project.
_OBJECTION_WEIGHTS = frozendict(
    {
        "no task file": -1.2,
        "absent neighbors": -1.1,
        "no local path": -0.9,
        "convention": -0.8,
        "hedged": -0.7,
        "long passage": -0.7,
        "outlived revisions": -0.6,
        "path outside shipped skill": -0.6,
        "negation": -0.5,
        "reworded": -0.5,
        "shipped skill": -0.5,
        "example": -0.3,
    }
)
_WEIGHTS = _OBJECTION_WEIGHTS | {
    "dropped tool": -1.4,
    "undefined task in skill": -1.3,
    "no history": -1.1,
    "skill version": -0.8,
    "often revised": -0.7,
    "bare file name": -0.6,
    "dropped symbol": -0.6,
    "absent symbol": -0.5,
    "data file": -0.4,
    "decision": -0.4,
    "layout heading": 0.5,
    "local paths": 0.5,
    "other errors": 0.5,
    "source file": 0.5,
    "root file": 0.6,
    "words of file names": 0.6,
    "described": 0.7,
    "pointer": 0.7,
    "tree node": 1.2,
}
# Agents read the project's rules in every session, so a weaker warning is worth showing there.
_PROJECT_RULES = re.compile(r"(?:^|/)(?:AGENTS|CLAUDE|GEMINI|copilot-instructions)\.md$")
_MIN_RULES_SCORE = 0.0
_MIN_OTHER_SCORE = 0.8
_MIN_SHORT_DOCUMENT_SCORE = -1.0
_MIN_ERROR_SCORE = 0.2


def select_likely_results(
    context: ResolutionContext, reader: SignalReader, results: list[ClaimResult]
) -> list[ClaimResult]:
    return list(filter(None, (_weigh_result(context, reader, result) for result in results)))


def _weigh_result(
    context: ResolutionContext, reader: SignalReader, result: ClaimResult
) -> ClaimResult | None:
    claim = result.claim
    is_draft_error = context.is_draft and result.verdict == "broken"  # its author means the present
    if not result.is_stale or is_draft_error or claim.type in ("link", "import"):
        return result
    signals = reader.list_signals(result)
    score = round(_INTERCEPT + sum(_WEIGHTS[signal] for signal in signals), 1)
    objection_count = len(_OBJECTION_WEIGHTS.keys() & signals)
    if result.verdict == "broken":
        return result.downgrade_verdict() if objection_count > 1 and score < _MIN_ERROR_SCORE else result
    is_rules = context.scopes[claim.path].kind == "rules" and _PROJECT_RULES.search(claim.path)
    if is_rules and not objection_count:
        return result
    if not context.is_in_long_document(claim):  # it has too little text to support a result
        is_likely = objection_count < 2 and score >= _MIN_SHORT_DOCUMENT_SCORE
        return result if is_likely or not objection_count else None
    return result if score >= (_MIN_RULES_SCORE if is_rules else _MIN_OTHER_SCORE) else None
