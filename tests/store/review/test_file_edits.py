import pytest

from docurator.store.core.errors import DocuratorError
from docurator.store.review.file_edits import read_editable_text, save_file_edit
from docurator.store.review.undo import undo_write


def test_resolving_a_conflict_during_a_merge_can_be_undone(shop):
    shop.run_git("switch", "-qc", "other")
    shop.commit_files({"AGENTS.md": "theirs\n"})
    shop.run_git("switch", "-q", "-")
    shop.commit_files({"AGENTS.md": "ours\n"})
    shop.run_git("merge", "other", check=False)
    project = shop.open_project()
    text = read_editable_text(project, "AGENTS.md")
    assert text.startswith("<<<<<<< ")
    assert read_editable_text(project, "docs/glossary.md") is None
    save_file_edit(project, "AGENTS.md", text, "both\n")
    assert shop.read_file("AGENTS.md") == "both\n"
    undo_write(project)
    assert shop.read_file("AGENTS.md") == text


def test_script_edit_merges_or_asks_before_it_overwrites(shop):
    project = shop.write_files({"run.sh": "A\nb\n"}).open_project()
    save_file_edit(project, "run.sh", "a\nb\n", "a\nB\n")
    with pytest.raises(DocuratorError) as raised:
        save_file_edit(project, "run.sh", "a\nb\n", "x\nb\n")
    assert (raised.value.code, shop.read_file("run.sh")) == ("CONFLICT", "A\nB\n")
    save_file_edit(project, "run.sh", "a\nb\n", "x\nb\n", ["CONFLICT"])
    assert shop.read_file("run.sh") == "x\nb\n"
    undo_write(project)
    assert shop.read_file("run.sh") == "A\nB\n"
