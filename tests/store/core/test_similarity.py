import random

import pytest

from docurator.store.core.similarity import Passage, PassageIndex, extract_keywords, split_passages


@pytest.mark.parametrize(
    ("text", "other_text", "expected"),
    [
        ("Run tests first.", "Run the **tests** first", True),
        ("提交之前先运行全部测试", "提交之前先运行全部测试吧。", True),
        ("Run tests first.", "Run linters first.", False),
        (
            "Keep every build log of the server for 7 days",
            "Keep every build log of the server for 30 days",
            False,
        ),
    ],
)
def test_near_duplicates_share_most_keywords_and_all_numbers(text, other_text, expected):
    assert any(PassageIndex([Passage(other_text, "")]).find_near_duplicates(text, 1)) == expected


def test_index_finds_the_same_passages_as_a_linear_search():
    generator = random.Random(13)
    words = [f"word{letter}" for letter in "abcdefghij"]
    texts = [" ".join(generator.sample(words, generator.randint(1, 9))) for _ in range(150)]
    index = PassageIndex(Passage(text, "") for text in texts)
    for text in texts:
        keywords = extract_keywords(text)
        expected = {
            other
            for other in texts
            if len(keywords & extract_keywords(other)) / len(keywords | extract_keywords(other)) >= 0.75
        }
        assert {passage.text for passage in index.find_near_duplicates(text, 1)} == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_passages_are_paragraphs_and_items_without_code(newline):
    text = "# Title\n\n<Tip>\n\n**Notes:**\n\nOne\ntwo.\n\n"
    text += "- Three\n  four.\n1. Five.\n\n```sh\nmake\n\n- six\n```\n"
    assert split_passages(text.replace("\n", newline)) == ["One two.", "Three four.", "Five."]
