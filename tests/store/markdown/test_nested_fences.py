import pytest
from hypothesis import given
from hypothesis import strategies as st

from docurator.store.markdown.document import parse_document
from docurator.store.markdown.nested_fences import find_fenced_lines


@pytest.mark.parametrize(
    ("text", "expected_indexes"),
    [
        ("```md\n```sh\nls\n```\nsample\n```\nprose", range(6)),
        ("```md\nRun:\n```\nls\n```\nsample\n```\nprose", range(7)),
        ("```yaml\n```py\nx\n```\n\n```\ny\n```\nsample\n```\nprose", range(10)),
        ("- ```md\n  ```sh\n  ```\n  sample\n  ```\nprose", range(5)),
        ("````md\n```sh\n````\nprose", range(3)),
        ("```py\n    ```\n```\nprose", range(3)),
        ("```sh\nunclosed\n\n```sh\nls\n```\nprose", range(3, 6)),
        ("```inline``` code\nprose", ()),
    ],
)
def test_fences_are_paired_by_nesting(text, expected_indexes):
    assert find_fenced_lines(text.split("\n")) == set(expected_indexes)


BLOCKS = ["prose", "```\ncode\n```", "```md\n# Title\n```", "~~~sh\n```\n~~~", "````md\n```sh\nls\n```\n````"]


@given(st.lists(st.sampled_from(BLOCKS), max_size=8))
def test_well_formed_fences_agree_with_commonmark(blocks):
    document = parse_document("a.md", "\n\n".join(blocks).encode())
    assert find_fenced_lines(document.lines) == document.find_code_lines()
