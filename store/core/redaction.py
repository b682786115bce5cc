"""The type of all generated output: briefs, hook responses, MCP results, HTML pages and printed text.

Redact a text before wrapping, excerpting or escaping it, because a fragment of a credential matches no
pattern. Only the diff of a proposal is shown unredacted: a reviewer must see what will be written.
"""

from itertools import chain
from typing import Any, NewType

from docurator.store.core.credentials import MIN_CREDENTIAL_LENGTH, find_credentials, mask_credentials

RedactedText = NewType("RedactedText", str)


class VerbatimText(str):
    """Part of a proposal's diff, which `redact_value` returns unchanged."""


def redact_text(text: str) -> RedactedText:
    """Return `text` with its credentials masked. This is the only constructor of `RedactedText`."""
    return RedactedText(mask_credentials(text))


def redact_value(value: Any) -> Any:
    """Return the JSON-serializable `value` with its strings redacted. `value` is not modified."""
    strings = (text for text in _collect_strings(value) if len(text) >= MIN_CREDENTIAL_LENGTH)
    replacements = {text: mask_credentials(text) for text in strings if find_credentials(text)}
    return _replace_strings(value, replacements) if replacements else value


def _collect_strings(value: Any) -> set[str]:
    """Return the distinct strings in `value`, including keys. One pass per depth avoids a call per item."""
    strings, items = set[str](), [value]
    while items:
        strings.update([item for item in items if isinstance(item, str)])
        others = [item for item in items if not isinstance(item, str)]
        mappings = [item for item in others if isinstance(item, dict)]
        sequences = [item for item in others if isinstance(item, (list, tuple))]
        items = [*set().union(*mappings), *filter(None, chain(*sequences, *map(dict.values, mappings)))]
    return strings


def _replace_strings(value: Any, replacements: dict[str, str]) -> Any:
    if isinstance(value, str):
        return value if isinstance(value, VerbatimText) else replacements.get(value, value)
    if isinstance(value, dict):
        return {
            replacements.get(key, key): _replace_strings(item, replacements) for key, item in value.items()
        }
    if isinstance(value, (list, tuple)):
        return [_replace_strings(item, replacements) for item in value]
    return value
