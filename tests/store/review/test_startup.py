from docurator.store.review.undo import undo_write
from tests.store.review.acceptance.support import list_titles, read_accepted_text
from tests.support import GLOSSARY, RULES, SHOP, Repo


def test_queue_journal_and_accepted_text_survive_git_init(tmp_path):
    repo = Repo(tmp_path / "shop").write_files(SHOP)
    repo.accept_change("term", name="Lot", definition="A batch")
    repo.write_files({"AGENTS.md": RULES + "- From an agent.\n"})
    repo.init_git().commit_files()
    assert read_accepted_text(repo, "AGENTS.md") == RULES
    undo_write(repo.open_project(), confirmed_codes={"OTHER_BRANCH"})
    assert (repo.read_file("docs/glossary.md"), sorted(list_titles(repo))) == (GLOSSARY, ["AGENTS.md", "Lot"])


def test_tracked_state_file_is_not_adopted(tmp_path):
    repo = Repo(tmp_path / "shop").write_files(SHOP)
    repo.propose_change("term", name="Lot", definition="A batch")
    repo.init_git().run_git("add", "-f", ".")
    repo.commit_files()
    assert (list_titles(repo), repo.run_git("status", "--porcelain")) == ([], "")
