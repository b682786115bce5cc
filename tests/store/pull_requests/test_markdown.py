"""The project's text stays text in the Markdown report."""

import re
from html.parser import HTMLParser

from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from docurator.store.checks import Finding
from docurator.store.core.entries import Decision
from docurator.store.core.related_entry import RelatedEntry
from docurator.store.core.word_diff import list_segments
from docurator.store.pull_requests.markdown import MAX_CHARACTERS, render_markdown
from docurator.store.pull_requests.model import BranchDiff, MemoryChange, TouchedDecision

FRAGMENTS = (
    *(
        "`",
        "``",
        "```",
        "\n",
        "\n\n",
        "\r",
        " ",
        "word",
        "中文",
        "\\",
        "|",
        "*a*",
        "__a__",
        "~~a~~",
        "$a$",
        ".",
    ),
    *("</pre>", "</code>", "<img src=x>", "<!--", "[a](b)", "![a](b)", "# a", "- ", "1. ", "&lt;", ":tada:"),
    *(
        "@octocat",
        "#12",
        "GH-12",
        "https://a.test",
        "www.a.test",
        "::error::a",
        "##[error]a",
        "\x1b[2J",
        "\u202e",
    ),
)
TEXTS = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=8).map("".join)


class RenderedReport(HTMLParser):
    """The elements of a rendered report, and the text in which GitHub creates links."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.linkable_text, self.code_depth = [], "", 0
        self.feed(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.code_depth += tag in ("code", "pre")

    def handle_endtag(self, tag):
        self.code_depth -= tag in ("code", "pre")

    def handle_data(self, data):
        self.linkable_text += " " if self.code_depth else data

    def list_structure(self):
        return [tag for tag in self.tags if tag not in ("code", "ins", "del")]


def build_diff(text, copy_count=1):
    related = (RelatedEntry("rule", text, text, text, 1, text),)
    change = MemoryChange("changed", "term", text, text, 1, text, f"old {text}", f"new {text}", text, text)
    return BranchDiff(
        *(text, text, "a" * 40, "b" * 40),
        [change._replace(related=related)] * copy_count,
        [Finding(text, 1, text, text, text, "error")] * copy_count,
        [TouchedDecision(Decision(text, text, text, 1, 1), [text])] * copy_count,
        [],
        [text] * copy_count,
    )


@settings(max_examples=300)
@given(TEXTS)
@example("`a` @octocat `")
def test_text_forms_no_markup_link_or_workflow_command(text):
    markdown = render_markdown(build_diff(text))
    report = RenderedReport(markdown)
    assert report.list_structure() == RenderedReport(render_markdown(build_diff("plain"))).list_structure()
    assert not re.search(r"[@#$`<]|GH-|://|www\.|:tada:", report.linkable_text)
    assert not re.search(r"(?m)^\s*::|##\[|[\r\x1b\u202e]", markdown)


def test_word_changes_are_marked():
    change = MemoryChange(
        "changed", "term", "Order", "a.md", 1, "", "A paid <cart> here.", "A free <cart> here."
    )
    markdown = render_markdown(build_diff("plain")._replace(changes=[change]))
    assert "A <del>paid</del><ins>free</ins> &lt;cart&gt; here." in markdown


def test_inserted_list_item_is_not_interleaved_with_an_edited_one():
    before, after = "- Run the tests first.", "- Keep commits small.\n- Run the linters first."
    change = MemoryChange("changed", "rule", "Work", "a.md", 1, "", before, after)
    markdown = render_markdown(build_diff("plain")._replace(changes=[change]))
    assert "<ins>- Keep commits small.</ins>\n- Run the <del>tests</del><ins>linters</ins> first." in markdown


def test_change_at_the_end_of_a_long_line_is_visible():
    before, after = ("word " * 400 + ending for ending in ("always", "never"))
    change = MemoryChange("changed", "rule", "Long", "a.md", 1, "", before, after)
    assert "<ins>never</ins>" in render_markdown(build_diff("plain")._replace(changes=[change]))


def test_large_report_fits_in_a_comment_and_counts_what_it_omits():
    markdown = render_markdown(build_diff("a long text " * 30, copy_count=500))
    assert len(markdown) <= MAX_CHARACTERS
    omitted_count = int(re.findall(r"(\d+) more did not fit", markdown)[-1])
    assert markdown.count("<pre>") == markdown.count("</pre>") == 500 - omitted_count


@given(TEXTS, TEXTS)
def test_segments_contain_both_texts(old, new):
    segments = list_segments(old, new)
    for text, excluded in ((old, "added"), (new, "removed")):
        assert "".join(s.text for s in segments if s.operation != excluded).split() == text.split()
