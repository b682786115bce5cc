"""Measure related entries and contradiction warnings on real repositories.

Usage: python -m benchmarks.related DIRECTORY [--half 0|1] [--verbose]

DIRECTORY has a checkout named OWNER+NAME for each repository in `related_pairs.tsv`. Each row there is a
model-written proposal that rewords or contradicts a sampled entry. Every proposal is also made in the other
repositories, where it is unrelated. Nothing is queued.
"""

import argparse
import csv
from collections import Counter
from pathlib import Path

from docurator.store.core.actor import Actor
from docurator.store.core.errors import DocuratorError
from docurator.store.core.proposal import Proposal
from docurator.store.core.related_entry import RelatedEntry
from docurator.store.project import Project
from docurator.store.retrieval.proposal_context import ProposalContext
from docurator.store.review.operations import get_operation
from docurator.store.review.startup import open_project
from docurator.store.review.validation import validate_proposal

_FIELDS_BY_KIND = {"term": ("name", "definition"), "decision": ("title", "why"), "rule": ("title", "text")}
_SIMILARITY_PHRASES = ("nearly the same", "overlaps", "close to the existing", "an alias of", "word to avoid")


def _review_row(
    project: Project, context: ProposalContext, row: dict[str, str]
) -> tuple[list[RelatedEntry], list[str]]:
    """Return the related entries of the proposal in `row`, and its warnings if one is about another entry."""
    fields = dict(zip(_FIELDS_BY_KIND[row["kind"]], (row["title"], row["text"]), strict=True))
    change = get_operation(row["kind"]).draft_change(project, fields)
    validated = validate_proposal(project, Proposal("p-0", change, worktree=project.location.worktree))
    is_similar = any(phrase in warning for warning in validated.warnings for phrase in _SIMILARITY_PHRASES)
    return context.list_related(validated), validated.warnings if validated.rivals or is_similar else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1), help="only the rows with an even or odd index")
    parser.add_argument("--verbose", action="store_true", help="print each miss and each false match")
    args = parser.parse_args()
    with Path(__file__).with_name("related_pairs.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    counts: Counter[str] = Counter()
    for repository in dict.fromkeys(row["repository"] for row in rows):
        project = open_project(str(args.directory / repository.replace("/", "+")), Actor.AGENT)
        with ProposalContext(project) as context:
            for row in rows if args.half is None else rows[args.half :: 2]:
                is_pair = row["repository"] == repository
                try:
                    related, warnings = _review_row(project, context, row)
                except DocuratorError as error:
                    print(f"{repository}: {row['title']}: {error.message}")
                    continue
                is_shown = row["expected_id"] in [entry.id for entry in related] if is_pair else bool(related)
                group = "pairs" if is_pair else "unrelated"
                counts.update({group: 1, f"{group}, shown": is_shown, f"{group}, warned": bool(warnings)})
                if args.verbose and (is_shown != is_pair or (warnings and not is_pair)):
                    print(group, repository, row["text"], [entry.excerpt[:80] for entry in related], warnings)
    for name, count in sorted(counts.items()):
        print(f"{name}: {count:d}")


if __name__ == "__main__":
    main()
