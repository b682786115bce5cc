from docurator.store.core.redaction import VerbatimText, redact_value

TOKEN = "ghp_" + "aB3dE6gH9" * 4
MASK = "[GitHub token masked]"


def test_credentials_are_masked_at_any_depth_and_in_keys():
    value = {
        "rows": [{"id": 1, "aliases": ("a", f"use {TOKEN}")}, {TOKEN: None}],
        "diff": VerbatimText(TOKEN),
    }
    expected = {"rows": [{"id": 1, "aliases": ["a", f"use {MASK}"]}, {MASK: None}], "diff": TOKEN}
    assert redact_value(value) == expected
    assert TOKEN in value["rows"][1]


def test_verbatim_copy_does_not_exempt_an_equal_string():
    assert redact_value([VerbatimText(TOKEN), TOKEN]) == [TOKEN, MASK]
