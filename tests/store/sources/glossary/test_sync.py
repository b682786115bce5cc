"""Test when the HTML page is written and how local usage counts are merged into the glossary."""

import pytest

from docurator.store.core.errors import DocuratorError
from docurator.store.review import queue, undo, usage_counts, verdicts
from docurator.store.review.sync import sync_glossaries
from docurator.store.sources.glossary import page
from tests.store.sources.glossary.samples import CART, FORMATS, PATH

PAGE = "docs/glossary.html"


def list_outdated_pages(repo):
    return [
        (outdated_page.page, outdated_page.foreign)
        for outdated_page in page.list_outdated_pages(repo.open_project())
    ]


def get_cart_counts(repo):
    """Return Cart's frequency in the file and its unmerged local count."""
    project = repo.open_project()
    return project.list_terms()[0].frequency, usage_counts.load_usage(project, "term")["cart"].unfolded_count


def test_sync_creates_page_and_approvals_update_it(repo):
    repo.write_files({PATH: FORMATS["table"]}).accept_change("term", name="Quay", definition="A landing.")
    assert PAGE not in repo.read_all_files() and not list_outdated_pages(repo)
    assert repo.run_json("sync")["result"]["written"] == [PAGE]
    assert repo.run_command("sync").stdout == "Everything is in step\n"
    before = repo.read_all_files()
    repo.accept_change("term", name="Pier", definition="A walkway.")
    assert "A walkway." in repo.read_file(PAGE) and not list_outdated_pages(repo)
    undo.undo_write(repo.open_project())
    assert repo.read_all_files() == before


def test_approving_whole_file_edit_updates_page(repo):
    sync_glossaries(repo.write_files({PATH: FORMATS["table"]}).open_project(), "test")
    repo.accept_change("edit", path=PATH, content=FORMATS["table"].replace(CART, "Edited."))
    assert "Edited." in repo.read_file(PAGE) and not list_outdated_pages(repo)


def test_page_is_outdated_after_manual_edit_but_not_crlf_checkout(repo):
    sync_glossaries(repo.write_files({PATH: FORMATS["table"]}).open_project(), "test")
    repo.write_files({name: repo.read_file(name).replace("\n", "\r\n") for name in (PATH, PAGE)})
    assert not list_outdated_pages(repo) and not sync_glossaries(repo.open_project(), "test").written_paths
    repo.write_files({PATH: FORMATS["table"].replace(CART, "Edited.")})
    assert list_outdated_pages(repo) == [(PAGE, False)]


def test_deleted_page_of_generated_glossary_is_recreated(repo):
    repo.accept_change("term", name="Quay", definition="A landing.")
    (repo.root / PAGE).unlink()
    assert list_outdated_pages(repo) == [(PAGE, False)]
    repo.accept_change("term", name="Pier", definition="A walkway.")
    assert not list_outdated_pages(repo)


def test_a_foreign_page_is_replaced_only_through_the_queue(repo):
    foreign_html = "<table>" + "".join(
        f"<tr><td><b>{n}</b></td><td>x</td></tr>" for n in ("Cart", "Refund", "Basket")
    )
    repo.write_files({PATH: FORMATS["table"], PAGE: foreign_html})
    assert not list_outdated_pages(repo)
    repo.accept_change("term", name="Quay", definition="A landing.")
    assert list_outdated_pages(repo) == [(PAGE, True)]
    proposal = queue.find_proposal(
        repo.open_project(), sync_glossaries(repo.open_project(), "test").proposal_ids[PAGE]
    )
    verdicts.reject_proposal(repo.open_project(), proposal)
    assert "rejected" in sync_glossaries(repo.open_project(), "test").warnings[0]
    assert repo.read_file(PAGE) == foreign_html
    undo.undo_write(repo.open_project())
    repo.approve_proposal(proposal)
    assert "A landing." in repo.read_file(PAGE) and not list_outdated_pages(repo)


def test_counts_are_merged_once_and_undo_restores_them(repo):
    repo.commit_files({PATH: FORMATS["term-keeper"]})
    usage_counts.record_uses(repo.open_project(), [("term", "Cart"), ("term", "cart")])
    assert repo.run_json("sync", "--counts")["result"]["folded"] == {"Cart": 2}
    assert repo.read_file(PATH) == FORMATS["term-keeper"].replace("frequency: 3", "frequency: 5", 1)
    assert not sync_glossaries(repo.open_project(), "test", True).written_paths
    assert get_cart_counts(repo) == (5, 0) and not list_outdated_pages(repo)
    undo.undo_write(repo.open_project())
    assert get_cart_counts(repo) == (3, 2)
    sync_glossaries(repo.open_project(), "test", True)
    assert get_cart_counts(repo) == (5, 0)


def test_counts_remain_local_without_frequency_field(repo):
    repo.commit_files({PATH: FORMATS["table"]})
    usage_counts.record_uses(repo.open_project(), [("term", "Cart")])
    assert "stay local" in sync_glossaries(repo.open_project(), "test", True).warnings[0]
    assert repo.read_file(PATH) == FORMATS["table"] and get_cart_counts(repo) == (0, 1)


def test_counts_are_merged_only_on_default_branch(repo):
    repo.commit_files({PATH: "| Term | Definition | 触发频率 |\n|-|-|-|\n| Cart | Picked. | 3 |\n"})
    usage_counts.record_uses(repo.open_project(), [("term", "Cart")])
    repo.run_git("switch", "-qc", "develop")
    with pytest.raises(DocuratorError, match="this is develop"):
        sync_glossaries(repo.open_project(), "test", True)
    assert get_cart_counts(repo) == (3, 1)
    repo.run_git("update-ref", "refs/remotes/origin/develop", "HEAD")
    repo.run_git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
    sync_glossaries(repo.open_project(), "test", True)
    assert get_cart_counts(repo) == (4, 0)


def test_sync_without_glossary_suggests_init(repo):
    assert "docurator init" in repo.run_json("sync")["error"]["suggested_fix"]
