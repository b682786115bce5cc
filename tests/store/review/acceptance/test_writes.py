import pytest

from docurator.store import checks
from docurator.store.core.actor import Actor
from docurator.store.core.errors import DocuratorError
from docurator.store.history.log import add_log_line
from docurator.store.review import journal, usage_counts, verdicts
from docurator.store.review.sync import sync_glossaries
from docurator.store.review.undo import undo_write
from tests.store.review.acceptance.support import GLOSSARY_PATH, list_queue, list_titles, read_accepted_text
from tests.support import GLOSSARY

COUNTED = "# Terms\n\n| Term | Definition | Trigger frequency |\n|---|---|---|\n| Lot | A batch. | 3 |\n"
ACTORS = pytest.mark.parametrize("actor", [Actor.USER, Actor.SCRIPT, Actor.AGENT])


@ACTORS
@pytest.mark.parametrize("definition", ["A batch.", "Anything."])
def test_folding_counts_accepts_only_the_count(repo, actor, definition):
    repo.commit_files({GLOSSARY_PATH: COUNTED})
    list_queue(repo)
    repo.write_files({GLOSSARY_PATH: COUNTED.replace("A batch.", definition)})
    usage_counts.record_uses(repo.open_project(), [("term", "lot")])
    sync_glossaries(repo.open_project(actor), "test", fold_counts=True)
    if definition == "A batch.":
        assert (repo.read_file(GLOSSARY_PATH), list_queue(repo)) == (COUNTED.replace("3", "4"), [])
    else:
        assert read_accepted_text(repo) == COUNTED.replace("3", "4")


@ACTORS
def test_fixing_a_link_leaves_an_edit_of_that_line_queued(repo, actor):
    rules = "# Rules\n\nAsk before you delete data, as [the guide](docs/a.md) says.\n"
    repo.commit_files({"AGENTS.md": rules, "docs/a.md": "# Guide\n"})
    list_queue(repo)
    repo.run_git("mv", "docs/a.md", "docs/b.md")
    repo.write_files({"AGENTS.md": rules.replace("before", "after")})
    assert checks.fix_findings(repo.open_project(actor))
    assert read_accepted_text(repo, "AGENTS.md") == rules.replace("a.md", "b.md")


@pytest.mark.parametrize(("variables", "is_undoable"), [({"GEMINI_CLI": "1"}, False), ({}, True)])
def test_undo_skips_the_sync_of_an_agent_but_not_of_a_script(scanned_shop, variables, is_undoable):
    scanned_shop.accept_change("term", name="Lot", definition="A batch")
    assert scanned_shop.run_json("sync", env=variables)["result"]["written"]
    assert bool(undo_write(scanned_shop.open_project()).proposal) != is_undoable


@pytest.mark.parametrize("actor", [Actor.SCRIPT, Actor.AGENT, Actor.HOOK])
def test_only_the_user_can_decide_or_undo(scanned_shop, actor):
    scanned_shop.accept_change("term", name="Lot", definition="A batch")
    proposal, project = (
        scanned_shop.propose_change("term", name="Crate", definition="A box"),
        scanned_shop.open_project(actor),
    )
    for write in (lambda: verdicts.reject_proposal(project, proposal), lambda: undo_write(project)):
        with pytest.raises(DocuratorError) as error:
            write()
        assert error.value.code == "PERSON_ONLY"
    assert len(journal.list_entries(project)) == 1


@pytest.mark.parametrize(("actor", "titles"), [(Actor.USER, []), (Actor.AGENT, ["docs/STATE.md"])])
def test_log_line_on_a_reviewed_board_is_accepted_only_from_the_user(shop, actor, titles):
    shop.commit_files({"docurator.toml": '[direct_edits]\nboard = "review"\n', "docs/STATE.md": "# State\n"})
    list_queue(shop)
    add_log_line(shop.open_project(actor), "Shipped")
    assert list_titles(shop) == titles


def test_approval_inside_an_unreviewed_hunk_accepts_only_its_own_line(scanned_shop):
    edited = GLOSSARY.replace("What is picked but not paid for", "Goods").replace("The paying part", "A till")
    scanned_shop.write_files({GLOSSARY_PATH: edited})
    scanned_shop.accept_change("term", name="Checkout", definition="Payment")
    assert read_accepted_text(scanned_shop) == GLOSSARY.replace("The paying part", "Payment")
    undo_write(scanned_shop.open_project())
    verdicts.reject_proposal(scanned_shop.open_project(), list_queue(scanned_shop)[0])
    assert (scanned_shop.read_file(GLOSSARY_PATH), read_accepted_text(scanned_shop)) == (edited, GLOSSARY)


def test_approved_line_is_not_accepted_at_another_position(repo):
    glossary = "# Terms\n\n## Lot\n\nA batch.\n{}\n## Crate\n\nA box.\n{}"
    status = "\nStatus: deprecated\n"
    repo.commit_files({GLOSSARY_PATH: glossary.format("", "")})
    list_queue(repo)
    repo.accept_change("edit", path=GLOSSARY_PATH, content=glossary.format(status, ""))
    repo.write_files({GLOSSARY_PATH: glossary.format(status, status)})
    assert read_accepted_text(repo) == glossary.format(status, "")


@pytest.mark.parametrize("line", ["| **Checkout** | Payment |\n", "- Second.\n"])
def test_deleting_a_line_of_an_uncommitted_approval_is_queued(scanned_shop, line):
    approved = GLOSSARY.replace("The paying part", "Payment") + "\n- First.\n- Second.\n"
    scanned_shop.accept_change("edit", path=GLOSSARY_PATH, content=approved)
    scanned_shop.write_files({GLOSSARY_PATH: approved.replace(line, "")})
    assert read_accepted_text(scanned_shop) == approved


def test_approval_that_a_formatter_rewrote_survives_a_branch_switch(scanned_shop):
    scanned_shop.run_git("switch", "-qc", "topic")
    scanned_shop.accept_change("term", name="Lot", definition="A *small* batch")
    scanned_shop.commit_files(
        {GLOSSARY_PATH: scanned_shop.read_file(GLOSSARY_PATH).replace("*small*", "_small_")}
    )
    for branch in ("topic", "main", "topic"):
        scanned_shop.run_git("switch", "-q", branch)
        assert list_queue(scanned_shop) == []


@pytest.mark.parametrize("template", ["| {0} | {0} means {1}. |\n", "\n## {0}\n\n{0} means {1}.\n"])
def test_approval_beside_an_unreviewed_edit_stays_accepted_after_a_stash(repo, template):
    header = (
        "# Terms\n"
        + "\n| Term | Meaning |\n|---|---|\n" * template.startswith("|")
        + template.format("Lot", "a batch")
    )
    repo.commit_files({GLOSSARY_PATH: header})
    list_queue(repo)
    approved = header + template.format("Crate", "a box")
    repo.accept_change("edit", path=GLOSSARY_PATH, content=approved)
    repo.write_files({GLOSSARY_PATH: approved + template.format("Pallet", "anything")})
    repo.run_git("stash")
    assert list_queue(repo) == []
    repo.run_git("stash", "pop")
    assert read_accepted_text(repo) == approved
