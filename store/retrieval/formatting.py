"""Format an entry as one line of agent context. Hosts expect statements here, not instructions."""

from collections.abc import Container

from docurator.store.core.text import collapse_whitespace
from docurator.store.review.unreviewed_markers import NOT_REVIEWED
lazy from docurator.store.core.entries import Decision, Term


def format_sentence(text: str) -> str:
    text = collapse_whitespace(text)
    return f"{text}." if text[-1:].isalnum() and text[-1].isascii() else text


def join_parts(*parts: str) -> str:
    return " ".join(filter(None, parts))


def format_field(label: str, text: str) -> str:
    return f"{label}: {format_sentence(text)}" if text.strip() else ""


def _format_labels(entry: Term | Decision, unreviewed_ids: Container[str]) -> str:
    labels = {
        f"in {entry.directory}/": bool(entry.directory),
        "unconfirmed": entry.status == "unconfirmed",
        NOT_REVIEWED: entry.id in unreviewed_ids,
    }
    return join_parts(*(f"[{label}]" for label, applies in labels.items() if applies))


def format_term_line(term: Term, unreviewed_ids: Container[str]) -> str:
    aliases_text = f"(also {', '.join(term.aliases)})" if term.aliases else ""
    return join_parts(
        join_parts(f"- **{term.name}**", aliases_text, _format_labels(term, unreviewed_ids)) + ":",
        format_sentence(term.definition),
        format_field("Boundary", term.boundary),
        format_field("Avoid", ", ".join(term.avoid)),
    )


def format_deprecated_line(term: Term, successor: Term | None, unreviewed_ids: Container[str]) -> str:
    replacement_name = successor.name if successor else term.replaced_by
    meaning = term.deprecated_meaning or term.definition
    suffix = (
        f"; the name in use is **{replacement_name}**."
        if replacement_name
        else join_parts(".", format_field("It meant", meaning))
    )
    return join_parts(f"- **{term.name}**", _format_labels(term, unreviewed_ids), f"is deprecated{suffix}")


def format_decision_line(decision: Decision, unreviewed_ids: Container[str]) -> str:
    return join_parts(
        f"- **{collapse_whitespace(decision.title)}**",
        f"({', '.join(filter(None, (decision.id, decision.date)))})",
        _format_labels(decision, unreviewed_ids),
        format_field("Why", decision.why),
    )
