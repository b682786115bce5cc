"""Opposite directives on one code span."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docurator.store.core.directives import extract_directives, find_disputed_span, list_lookup_keys


def list_disputed_spans(text, other_text):
    return {
        span
        for first in extract_directives(text)
        for second in extract_directives(other_text)
        if (span := find_disputed_span(first, second))
        and set(list_lookup_keys(first)) & set(list_lookup_keys(second))
    }


@pytest.mark.parametrize(
    "text, other_text, expected",
    [
        ("Never use `--no-verify`.", "Use `--no-verify`.", "--no-verify"),
        (
            "- **Never** commit with `--no-verify`.",
            "Commit with --no-verify when hooks are slow.",
            "--no-verify",
        ),
        ("Don’t run `git push --force`.", "If it is rejected, pass `--force`.", "--force"),
        ("Never pass `--force`.", "Run `git push --force origin`.", "--force"),
        ("Use `pnpm`, not `npm` or `yarn`.", "Run `yarn install` first.", "yarn"),
        ("Use `pnpm` instead of `npm`.", "Always use npm.", "npm"),
        ("ONLY use `uv`, NEVER `pip`", "Install packages with `pip install`.", "pip"),
        ("Prefer `rg` over `grep`.", "You may use `grep`.", "grep"),
        ("Do not edit `schema.rb`.", "Modify `schema.rb` by hand.", "schema.rb"),
        ("`unwrap()` is forbidden.", "It is fine to call `unwrap()`.", "unwrap()"),
        ("Never commit without `--signoff`.", "Avoid `--signoff`.", "--signoff"),
        ("禁止使用 `--no-verify` 提交。", "钩子很慢时使用 `--no-verify`。", "--no-verify"),
        ("使用 `pnpm` 而不是 `npm`。", "Use `npm`.", "npm"),
    ],
)
def test_opposite_directives(text, other_text, expected):
    assert list_disputed_spans(text, other_text) == list_disputed_spans(other_text, text) == {expected}


@pytest.mark.parametrize(
    "text, other_text",
    [
        ("Never use `npm`.", "Do not run `npm install`."),
        ("Never edit `config.toml`.", "Use `config.toml` for settings."),
        ("Never run `cargo test --all`.", "Run `cargo test`."),
        ("Do not run `pytest` directly.", "Run `uv run pytest`."),
        ("Never commit before `make lint` passes.", "Run `make lint`."),
        ("Don't forget to run `make docs`.", "Run `make docs`."),
        ("Never use `print`, use `logging`.", "Use `logging`."),
        ("Never use `sudo`.", "The installer does not need `sudo`."),
        ("Never use `sudo`.", "```\nUse `sudo`.\n```"),
        ("Use `any` in tests. Never use `any` elsewhere.", "Never use `any`."),
        ("不要为了单个用例创建新的顶级 `describe` 块", "使用 `describe` 分组。"),
    ],
)
def test_compatible_directives(text, other_text):
    assert list_disputed_spans(text, other_text) == set()


@given(
    st.lists(st.sampled_from(["never", "use", "`", "` `", "`a`", "--x", "--", ",", "不", "\n", "- ", "```"]))
)
def test_every_directive_has_a_lookup_key_and_no_dispute_with_itself(words):
    for directive in extract_directives(" ".join(words)):
        assert list_lookup_keys(directive)
        assert find_disputed_span(directive, directive) == ""
