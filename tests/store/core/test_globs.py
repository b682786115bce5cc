"""Scope globs."""

import pytest

from docurator.store.core.globs import compile_globs, expand_braces, split_globs


@pytest.mark.parametrize(
    ("patterns", "path", "expected"),
    [
        ("src/**/*.{ts,tsx}", "src/a.tsx", True),
        ("src/**/*.{ts,tsx}", "lib/src/a.ts", False),
        ("*.py, docs/*.md", "a/b/c.py", True),
        ("src/*.py", "src/a/b.py", False),
        ("./src/", "src/a/b.py", True),
        ("**", ".github/ci.yml", True),
        ("src/**, !src/generated/**", "src/generated/a.py", False),
        ('["a/**", "b/**"]', "b/c", True),
        ('["a/**"]', "a/c", True),
        ("", "a.py", False),
        ("*a" * 14 + "b", "a" * 60, False),
        ("**/a/" * 14 + "b", "a/" * 39 + "c", False),
    ],
)
def test_glob_matching(patterns, path, expected):
    assert compile_globs(split_globs(patterns))(path) is expected


def test_brace_expansion_is_nested_and_bounded():
    assert sorted(expand_braces("{a,b{c,d}}.py")) == ["a.py", "bc.py", "bd.py"]
    assert len(expand_braces("{a,b}" * 40)) == 1000
