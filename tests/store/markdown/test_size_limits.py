"""The limits that bound the memory of one parse."""

import pytest

from docurator.store.checks import check_project
from docurator.store.core import limits
from docurator.store.core.errors import DocuratorError
from docurator.store.markdown.document import Document


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_line_count_is_limited(monkeypatch, ending):
    monkeypatch.setattr(limits, "MARKDOWN_LINES", 10)
    assert Document("a.md", (b"a" + ending) * 10).blocks
    with pytest.raises(DocuratorError) as error:
        Document("a.md", (b"a" + ending) * 11)
    assert error.value.code == "TOO_LARGE"


@pytest.mark.parametrize("prefix", ["", "- ", "> ", "## "])
def test_paragraph_length_is_limited(prefix):
    data = f"# Title\n\n{prefix}{'a' * limits.PARAGRAPH_CHARACTERS}".encode()
    assert len(Document("a.md", data).blocks) == 2
    with pytest.raises(DocuratorError) as error:
        _ = Document("a.md", data + b"a").blocks
    assert (error.value.code, error.value.details["line"]) == ("TOO_LARGE", 3)


def test_heading_count_is_limited(monkeypatch):
    monkeypatch.setattr(limits, "MARKDOWN_HEADINGS", 3)
    assert len(Document("a.md", b"# a\n" * 3).blocks) == 3
    with pytest.raises(DocuratorError) as error:
        _ = Document("a.md", b"# a\n" * 5).blocks
    assert (error.value.code, error.value.details["line"]) == ("TOO_LARGE", 4)


def test_term_count_is_limited(monkeypatch, repo):
    monkeypatch.setattr(limits, "GLOSSARY_TERMS", 3)
    repo.write_files({"GLOSSARY.md": "".join(f"- **Term {index}**: A meaning.\n" for index in range(4))})
    assert [diagnostic.code for diagnostic in repo.open_project().list_diagnostics()] == ["TOO_LARGE"]
    assert [finding.subject for finding in check_project(repo.open_project()).findings] == ["TOO_LARGE"]


def test_code_block_length_is_not_limited():
    data = b"```\n" + b"a" * 2 * limits.PARAGRAPH_CHARACTERS
    assert [block.kind for block in Document("a.md", data).blocks] == ["fence"]
