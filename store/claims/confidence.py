"""Downgrade a broken result to a doubtful one unless its evidence is firm.

Firm evidence is a token that identifies one thing, in text that was true when it was written.
"""

import posixpath
import re

from docurator.store.claims.code_search import Query, find_present
from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.extraction.cues import PAST_EVENT
from docurator.store.claims.extraction.prose import mask_text
from docurator.store.claims.extraction.tokens import (
    SOURCE_EXTENSIONS,
    has_file_extension,
    is_compound,
    split_words,
)
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.resolvers.absent_names import is_item_subject
from docurator.store.claims.resolvers.absent_paths import is_distinctive
from docurator.store.claims.resolvers.tools import KNOWN_TOOLS
from docurator.store.claims.resolvers.versions import FEATURE_PARENTHESIS

_TOOL_NOUN = re.compile(r"`? (?:MCP )?tool\b")
_SENTENCE_START = re.compile(r"(?:^|[.!?] )[\W\d]*$")
_SETTINGS_PATH = re.compile(r"\.(?!github/workflows/).*/.*\.(?:json|ya?ml|toml|html)")
_WORK_ITEM = re.compile(r"[\W\d]*(?:Add|Create|Implement|Move|Store|Update)\b")
_DATA_EXTENSIONS = (".json", ".jsonl", ".txt", ".html", ".log", ".csv")


def downgrade_unreliable_results(context: ResolutionContext, results: list[ClaimResult]) -> list[ClaimResult]:
    return [
        result.downgrade_verdict()
        if result.verdict == "broken" and not context.is_draft and _is_unreliable(context, result)
        else result
        for result in results
    ]


def _is_unreliable(context: ResolutionContext, result: ClaimResult) -> bool:
    claim = result.claim
    if claim.type in ("link", "import") or result.code == "case":
        return False
    if not result.renamed_to and (claim.is_example or context.is_reworded(result)):
        return True
    kind = context.scopes[claim.path].kind
    if kind == "decision" and _is_dated_account(context, result):
        return True
    if kind == "skill" and (claim.is_example or _is_newer_than_change(context, result)):
        return True
    if _is_in_narrative(context, claim) or _is_called_legacy(context, claim):
        return True
    match claim.type:
        case "path":
            return _is_unreliable_path(context, result)
        case "glob":  # files that are not code may be written again
            return claim.syntax != "field" and not result.target.endswith(SOURCE_EXTENSIONS)
        case "symbol":
            return _is_unreliable_symbol(context, result)
        case "subcommand":  # a single word may be an argument, or be declared in an unknown form
            is_first_argument = claim.command.split()[1:2] == [claim.name]
            return claim.name.isalpha() and (
                not is_first_argument or claim.name in context.repository.path_stems
            )
        case "flag":  # without its program, it may be any program's
            return not claim.owner and not result.replacement
        case "tool" if _is_ordinary_word(context, result):
            return True
        case "version" if FEATURE_PARENTHESIS.search(context.get_line(claim), 0, claim.column):
            return True
        case "task":
            return (
                kind == "skill" and claim.syntax == "text" and claim.name.isalpha() and not result.renamed_to
            )
        case "skill" if kind == "skill" and not result.renamed_to:
            return True  # a skill that was copied here may cite one that is installed elsewhere
        case "tool" | "version":  # a skill may be written for any project
            return kind == "skill"
        case "skill" if claim.name.isalpha() and f"/{claim.name}" in context.get_line(claim):
            query = Query(rf"""["']/?{claim.name}["']""", (claim.name.lower(),))
            return query in find_present(context.repository, {query})  # the product's own slash command
    return False


def _is_dated_account(context: ResolutionContext, result: ClaimResult) -> bool:
    """Return whether a decision's claim records the layout or the work of its day, rather than a rule."""
    claim, passage = result.claim, context.get_passage(result.claim)
    if claim.is_hedged or _is_newer_than_change(context, result):
        return True
    is_citation = result.renamed_to.endswith(".md")
    return not is_citation and (
        claim.syntax == "tree" or passage != context.get_line(claim) or bool(_WORK_ITEM.match(passage))
    )


def _is_newer_than_change(context: ResolutionContext, result: ClaimResult) -> bool:
    """Return whether the token was written after its removal, so that it may mean something else."""
    if result.commit is None or result.claim.syntax in ("script", "tree"):
        return False
    return not context.is_written_before(result.claim, context.history.positions[result.commit.id])


def _is_in_narrative(context: ResolutionContext, claim: Claim) -> bool:
    """Return whether `claim` is in a long passage about past events, which uses the names of its day."""
    if not context.is_in_long_passage(claim):
        return False
    return bool(PAST_EVENT.search(mask_text(context.get_passage(claim)).lower()))


def _is_called_legacy(context: ResolutionContext, claim: Claim) -> bool:
    """Legacy code exists when it is described, but the text may also serve to recognize its remains."""
    return (
        claim.is_hedged and "legacy" in f"{context.get_heading(claim)} {context.get_passage(claim)}".lower()
    )


def _is_ordinary_word(context: ResolutionContext, result: ClaimResult) -> bool:
    """Return whether a dependency's name may only be words of a sentence, as in "Guard clauses"."""
    claim, line = result.claim, context.get_line(result.claim)
    is_listed = line.endswith(("- ", ": ", ", ", "** "), 0, claim.column)
    if claim.syntax == "word" or (" " in claim.token and not is_listed):
        return True
    return (
        claim.syntax == "text"
        and claim.token.isalpha()
        and claim.token.istitle()
        and claim.name not in KNOWN_TOOLS
        and bool(_SENTENCE_START.search(line, 0, claim.column))
        and line[claim.end_column + 1 :][:1].islower()
    )


def _is_unreliable_symbol(context: ResolutionContext, result: ClaimResult) -> bool:
    claim, line = result.claim, context.get_line(result.claim)
    if context.scopes[claim.path].kind == "decision":
        return True  # it records the name of its day, and may discuss that very name
    is_respelled = "".join(split_words(result.renamed_to)).lower() == "".join(split_words(claim.name)).lower()
    if is_respelled and context.scopes[claim.path].kind == "skill":
        return True  # the old spelling may be that of a specification or another program
    if result.replacement and not context.is_distributed(claim):
        return False
    if context.scopes[claim.path].kind == "skill" or claim.syntax == "code":
        return True  # skills and sample code often describe other code, or code that they add
    if is_item_subject(line, claim) or line.startswith("(", claim.end_column):
        return False
    if result.target.endswith((".yaml", ".yml")) and not claim.name.isupper():
        return True  # the project may only have set another program's key
    # Another program may have a tool with a short name, such as get_prompt.
    is_tool = _TOOL_NOUN.match(line, claim.end_column) and len(split_words(claim.name)) < 3
    return bool(is_tool) or not (is_compound(claim.name) or "::" in claim.name)


def _is_unreliable_path(context: ResolutionContext, result: ClaimResult) -> bool:
    claim, is_skill = result.claim, context.scopes[result.claim.path].kind == "skill"
    is_sample_input = claim.syntax == "command" and "/" not in claim.name and claim.name.endswith(".md")
    is_prose_word = claim.syntax in ("text", "word") and not has_file_extension(claim.name)
    if (
        claim.syntax == "code"
        or (is_prose_word and claim.name.count("/") < 2)
        or is_sample_input
        or _may_be_output(context, result)
        or (is_skill and _is_unanchored_directory(result))
    ):
        return True
    directory = posixpath.dirname(claim.path)
    if directory and result.target.startswith(directory + "/"):
        return False
    if is_distinctive(result.target) or claim.name.strip("./").count("/") > 1:
        return False
    # Any project may have a path such as docs/api.md or .vscode/settings.json.
    is_tool_file = result.target.startswith(".") and "/" in result.target and result.code == "gone"
    return is_tool_file or (is_skill and (result.code == "gone" or context.is_distributed(claim)))


def _is_unanchored_directory(result: ClaimResult) -> bool:
    """Return whether a name such as `guides/` only matches the end of a path outside the document's tree."""
    claim, parent = result.claim, posixpath.dirname(result.target)
    is_bare_name = claim.syntax == "span" and claim.name.find("/") == len(claim.name) - 1
    return is_bare_name and not claim.directory and bool(parent) and not claim.path.startswith(parent + "/")


def _may_be_output(context: ResolutionContext, result: ClaimResult) -> bool:
    """Return whether the deleted path held only data or settings, which a program may write again."""
    claim = result.claim
    if result.code != "gone" or claim.syntax in ("tree", "script"):
        return False
    if _SETTINGS_PATH.fullmatch(result.target):
        return True
    if files := context.history.list_files_under(result.target):
        is_hidden = result.target.startswith(".") and "/" not in result.target
        return is_hidden or not any(file.endswith(SOURCE_EXTENSIONS) for file in files)
    return "/" not in claim.name and claim.name.endswith(_DATA_EXTENSIONS)
