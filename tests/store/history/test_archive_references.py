import pytest

from docurator.store.core.errors import DocuratorError
from docurator.store.history.archive import archive_log
from docurator.store.review.undo import undo_write

BOARD_PATH, ARCHIVE_PATH = "docs/STATE.md", "docs/_attic/STATE-session-archive.md"
RECENT_ENTRIES = "".join(f"- 2021-01-0{day} · recent\n" for day in range(5, 0, -1))
RECENT_SECTIONS = "".join(f"### 2021-01-0{day}\n\nRecent.\n\n" for day in range(5, 0, -1))


def archive_board(repo, board):
    archive_log(repo.write_files({BOARD_PATH: board}).open_project())
    return repo.read_file(BOARD_PATH), repo.read_file(ARCHIVE_PATH)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_footnotes_move_with_their_entries(repo, newline):
    original = (
        f"Note.[^shared]\n\n## Log\n\n{RECENT_ENTRIES}- 2020-01-01 · old[^A][^shared] `[^unused]`\n\n"
        "[^a]: See [plan](plan.md).\n\n    Also [this](b.md).[^nested]\n\n"
        "[^nested]: word\n[^shared]: Used twice.\n[^unused]: Never used.\n"
    ).replace("\n", newline)
    board, archive = archive_board(repo, original)
    assert archive.endswith(
        "\n\n[^a]: See [plan](../plan.md).\n\n    Also [this](../b.md).[^nested]\n\n"
        "[^nested]: word\n\n[^shared]: Used twice.\n"
    )
    assert board.endswith("recent\n\n[^shared]: Used twice.\n[^unused]: Never used.\n".replace("\n", newline))
    undo_write(repo.open_project())
    assert repo.read_file(BOARD_PATH) == original


def test_labels_that_the_archive_already_defines_are_renamed(repo):
    template = (
        "## Log\n\n{0}- 2020-01-01 · [pr], [pr][], [x][PR][^1]\n\n[pr]: {1}.md 'A \"b\"'\n\n[^1]: {1}\n"
    )
    archive_board(repo, template.format(RECENT_ENTRIES, "first"))
    _, archive = archive_board(repo, template.format(RECENT_ENTRIES, "second"))
    assert archive.endswith(
        '[pr][pr-2], [pr][pr-2], [x][pr-2][^1-2]\n\n[pr-2]: <../second.md> "A \\"b\\""\n\n[^1-2]: second\n'
    )
    assert "[^1]: first\n" in archive


def test_definition_inside_an_archived_entry_stays_if_the_board_uses_it(repo):
    board, archive = archive_board(
        repo, f"See [guide].\n\n## Log\n\n{RECENT_SECTIONS}### 2020-01-01\n\n[guide]: g.md\n\nRead [guide].\n"
    )
    assert "\n\n[guide]: g.md\n" in board
    assert "Read" not in board
    assert (archive.count("[guide]:"), archive.endswith("[guide]: <../g.md>\n")) == (1, True)


def test_move_of_a_linked_heading_is_refused(repo):
    board = f"See [that day](#2020-01-01).\n\n## Log\n\n{RECENT_SECTIONS}### 2020-01-01\n\nOld.\n"
    with pytest.raises(DocuratorError) as raised:
        archive_board(repo, board)
    assert (raised.value.code, repo.read_all_files()) == ("UNSAFE_EDIT", {BOARD_PATH: board.encode()})


def test_archive_of_a_private_board_is_private(shop):
    board = f"## Log\n\n{RECENT_ENTRIES}- 2020-01-01 · old\n"
    shop.commit_files({".gitignore": "STATE.md\n", BOARD_PATH: board})
    (shop.root / BOARD_PATH).chmod(0o600)
    expected_files = shop.read_all_files()
    archive_board(shop, board)
    assert (shop.root / ARCHIVE_PATH).stat().st_mode & 0o777 == 0o600
    assert shop.run_git("status", "--porcelain") == ""
    undo_write(shop.open_project())
    assert shop.read_all_files() == expected_files
