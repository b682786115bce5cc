import pytest

from docurator.store.claims.source_code import strip_comments


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", 'def f():\n    """Old."""\n    return "#a"  # b\n', 'def f():\n\n    return "#a"  \n'),
        ("a.py", 'x = """\n# kept\n"""\ny#z\n', 'x = """\n# kept\n"""\ny#z\n'),
        ("a.go", 'a := "//b" // c\n/* d\ne */f(g / h)', 'a := "//b" \nf(g / h)'),
        ("a.ts", "it's open // a\nhttp://b", "it's open \nhttp://b"),
        ("a.yml", "a: b # c\n\n  # d\n# e\nf: 1", "a: b # c\n\n\n\nf: 1"),
        ("a.sql", "select a-b, '-- c' -- d\n", "select a-b, '-- c' \n"),
        ("run", "#!/bin/sh\necho $# # a\n", "#!/bin/sh\necho $# \n"),
        ("a.unknown", "# a", "# a"),
    ],
)
def test_comments_are_removed_and_strings_are_kept(path, text, expected):
    assert strip_comments(path, text) == expected
