import pytest

from docurator.store.review.comparison import is_equivalent


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("- a\n- b\n", "\ufeff* a\r\n* b"),
        ("Use *one*\nand __two__.\n", "Use _one_ and **two**.\n"),
        ("Title\n=====\n", "# Title\n"),
        ("a_b * c\n", "a\\_b \\* c\n"),
        ("|a|b|\n|-|-|\n|c|d|\n", "| a   | b |\n| :-- | --- |\n| c | d |\n"),
        ("~~~sh\nls  -l\n~~~\n", "```sh\nls  -l\n```\n"),
        ("---\nglobs: ['a', 'b']\n---\nText\n", '---\nglobs:\n  - "a"\n  - b\n---\n\nText\n'),
    ],
)
def test_formatting_is_equivalent(first, second):
    assert is_equivalent("AGENTS.md", first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("```py\nif a:\n    b()\n    c()\n```\n", "```py\nif a:\n    b()\nc()\n```\n"),
        ("```\n* a\n```\n", "```\n- a\n```\n"),
        ("Clear `tmp/*`.\n", "Clear `tmp/**`.\n"),
        ("Clear tmp/* now.\n", "Clear tmp/** now.\n"),
        ("Keep `__main__`.\n", "Keep `_main_`.\n"),
        ("Run `rm -r a/b`.\n", "Run `rm -r a /b`.\n"),
        ("- If asked\n  - deploy\n", "- If asked\n- deploy\n"),
        ("Push to main.\n", "~~Push to main.~~\n"),
        ("[a]: ../b\n", "[a]: ./b\n"),
        ("| a |\n|---|\n| b |\n", "| a |\n|---|\n| b | surplus cell |\n"),
        ("---\nglobs: src/*\n---\n", "---\nglobs: src/**\n---\n"),
        ("---\nglobs: *.ts\n---\n", "---\nglobs: **/*.ts\n---\n"),
        ("---\nalways: true\n---\n", "---\nalways: 'true'\n---\n"),
        ("---\na:\n  b: c\n---\n", "---\na:\nb: c\n---\n"),
        ("", None),
    ],
)
def test_change_of_meaning_is_not_equivalent(first, second):
    assert not is_equivalent("AGENTS.md", first, second)


def test_only_line_endings_may_differ_in_other_files():
    assert is_equivalent("run", "a\nb\n", "a\r\nb")
    assert not is_equivalent("run", "a \\\nb\n", "a \\ \nb\n")
    assert not is_equivalent("logo.png", "\0\r\n", "\0\n")
