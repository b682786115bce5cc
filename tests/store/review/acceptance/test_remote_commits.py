import pytest

from tests.store.review.acceptance.support import GLOSSARY_PATH, list_queue, list_titles, read_accepted_text
from tests.support import GLOSSARY, RULES, Repo


@pytest.mark.parametrize("commands", [["commit -qam edit"], ["commit -qam edit", "commit -q --amend -m new"]])
@pytest.mark.parametrize("source", ["../hub", "."])
def test_pulling_an_own_commit_accepts_only_the_remote_commits_before_it(
    scanned_shop, tmp_path, source, commands
):
    scanned_shop.run_git("clone", "-q", ".", "../teammate")
    scanned_shop.run_git("init", "-q", "--bare", "../hub")
    Repo(tmp_path / "teammate").commit_files({"AGENTS.md": RULES + "- From a teammate.\n"})
    scanned_shop.run_git("pull", "-q", "../teammate", "main")
    if source == ".":
        assert list_titles(scanned_shop) == []
    scanned_shop.run_git("switch", "-qc", "topic")
    scanned_shop.write_files({GLOSSARY_PATH: GLOSSARY.replace("The paying part", "A till")})
    for command in [*commands, "push -q ../hub topic", "switch -q main", f"pull -q {source} topic"]:
        scanned_shop.run_git(*command.split())
    assert list_titles(scanned_shop) == [GLOSSARY_PATH]


def test_text_pulled_from_a_url_stays_accepted_after_another_fetch(scanned_shop, tmp_path):
    scanned_shop.run_git("branch", "old")
    scanned_shop.run_git("clone", "-q", ".", "../teammate")
    Repo(tmp_path / "teammate").commit_files({"AGENTS.md": RULES + "- From a teammate.\n"})
    for command in ("pull -q ../teammate main", "fetch -q . old", "switch -q old", "switch -q main"):
        scanned_shop.run_git(*command.split())
        assert list_titles(scanned_shop) == []


def test_reverting_an_edit_of_a_line_that_was_just_pulled_restores_the_pulled_text(scanned_shop, tmp_path):
    pulled_text = GLOSSARY.replace("The paying part", "Payment")
    scanned_shop.run_git("clone", "-q", ".", "../teammate")
    Repo(tmp_path / "teammate").commit_files({GLOSSARY_PATH: pulled_text})
    scanned_shop.run_git("pull", "-q", "../teammate", "main")
    scanned_shop.write_files({GLOSSARY_PATH: pulled_text.replace("Payment", "A till")})
    assert read_accepted_text(scanned_shop) == pulled_text


OWN_EDITS = {
    "addition": RULES + "- From an agent.\n",
    "change": RULES.replace("from one place", "from any place"),
    "removal": RULES.replace("- Run the tests.\n", ""),
    "section": RULES.replace("## Prices", "## Deploys\n\n- Deploy on Fridays.\n\n## Prices"),
}


def pull_commit_on_top(repo, files):
    """Push the work tree of `repo` as a commit, and pull a teammate's commit of `files` on top of it."""
    repo.commit_files()
    repo.run_git("clone", "-q", ".", "../teammate")
    Repo(repo.root.parent / "teammate").commit_files(files)
    repo.run_git("pull", "-q", "../teammate", "main")


@pytest.mark.parametrize("is_scanned", [False, True])
@pytest.mark.parametrize("own_text", OWN_EDITS.values(), ids=OWN_EDITS)
def test_remote_commit_accepts_its_lines_but_not_the_own_commit_below_it(scanned_shop, own_text, is_scanned):
    scanned_shop.write_files({"AGENTS.md": own_text})
    if is_scanned:
        assert list_titles(scanned_shop) == ["AGENTS.md"]
    pull_commit_on_top(scanned_shop, {"AGENTS.md": own_text + "- From a teammate.\n"})
    assert read_accepted_text(scanned_shop, "AGENTS.md") == RULES + "- From a teammate.\n"


@pytest.mark.parametrize("own_text", OWN_EDITS.values(), ids=OWN_EDITS)
def test_kept_own_commit_stays_accepted_below_a_remote_commit(scanned_shop, own_text):
    scanned_shop.commit_files({"AGENTS.md": RULES + "- A draft.\n"})
    scanned_shop.write_files({"AGENTS.md": own_text})
    scanned_shop.approve_proposal(*list_queue(scanned_shop))
    pull_commit_on_top(scanned_shop, {"AGENTS.md": own_text.replace("place", "table") + "- More.\n"})
    assert list_titles(scanned_shop) == []


def test_own_new_and_deleted_files_stay_queued_below_a_remote_commit(scanned_shop):
    scanned_shop.write_files({"CLAUDE.md": "# Claude\n\n- From an agent.\n"})
    scanned_shop.run_git("rm", "-q", "AGENTS.md")
    pull_commit_on_top(scanned_shop, {"version.txt": "2\n"})
    assert sorted(list_titles(scanned_shop)) == ["AGENTS.md", "CLAUDE.md"]
