"""Internal files are private and atomic, and an I/O failure is an error that names its path."""

import json
import os
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from docurator.store.freshness.allowlist import allow_command
from docurator.store.storage import count_table, local_files, outbox
from tests.support import COMMAND, SHOP, Repo


@pytest.fixture
def permissive_umask():
    previous_umask = os.umask(0)
    yield
    os.umask(previous_umask)


def test_every_internal_file_with_content_is_private(shop, scratch_home, permissive_umask):
    location = shop.open_project().location
    shop.accept_change("term", name="Lot", definition="One picking")
    shop.run_json("search", "lot")
    local_files.write_record(location, "sessions", "one", {"seen": []})
    outbox.send_message(location, "use", {})
    allow_command(location, "make test")
    paths = [*shop.root.glob(".git/docurator/**/*"), *shop.root.glob(".docurator/**/*")]
    paths += scratch_home.glob(".local/state/docurator/**/*")
    modes = [
        path.stat().st_mode & 0o777
        for path in paths
        if path.is_file() and path.stat().st_size and path.name != ".gitignore"
    ]
    assert modes == [0o600] * 5


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can create files for another user")
def test_files_written_by_root_belong_to_the_project_owner(shop):
    os.chown(shop.root, 1234, 1234)
    outbox.send_message(shop.open_project().location, "use", {})
    paths = [shop.root / ".docurator", *shop.root.glob(".docurator/outbox/**")]
    assert [path.stat().st_uid for path in paths] == [1234] * 3


def run_without_disk_space(repo, *arguments):
    result = subprocess.run(
        [COMMAND, *arguments, "--json"],
        cwd=repo.root,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
    )
    assert (result.returncode, result.stderr) == (1, b"")
    return json.loads(result.stdout)["error"]


def test_full_disk_names_the_path_and_leaves_no_partial_file(shop):
    assert ".docurator" in run_without_disk_space(shop, "log", "First")["message"]
    assert not list(shop.root.glob(".docurator/*"))
    assert not list(shop.root.glob(".git/docurator/state.sqlite"))
    assert shop.run_json("log", "Second")["ok"]
    assert ".docurator" not in shop.run_git("status", "--porcelain", "--untracked-files=all")
    assert shop.run_json("list", "queue")["warnings"] == []
    assert ".docurator/unfinished.json" in run_without_disk_space(shop, "log", "Third")["message"]


def test_empty_gitignore_from_an_interrupted_write_is_repaired(shop):
    shop.write_files({".docurator/.gitignore": ""})
    outbox.send_message(shop.open_project().location, "use", {})
    assert shop.run_git("status", "--porcelain") == ""


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="requires /dev/full")
@pytest.mark.parametrize(
    "arguments", [("list", "terms"), ("list", "terms", "--json"), ("show", "x", "--json")]
)
def test_full_stdout_is_an_error_without_a_traceback(shop, arguments):
    with open("/dev/full", "wb") as full_device:
        result = subprocess.run(
            [COMMAND, *arguments], cwd=shop.root, stdout=full_device, stderr=subprocess.PIPE
        )
    assert result.returncode == 1
    assert result.stderr.startswith(b"error: ") and b"Traceback" not in result.stderr


@pytest.mark.parametrize("directory_name", ["shop", "a b?mode=ro#c%20商店"])
def test_concurrent_first_writes_share_one_state_file(tmp_path, directory_name):
    repo = Repo(tmp_path / directory_name).init_git().write_files(SHOP)

    def record_use(_):
        with repo.open_project().database.begin_transaction() as transaction:
            count_table.increment_counts(transaction, [("term", "Cart")], 1.0)

    with ThreadPoolExecutor(8) as executor:
        list(executor.map(record_use, range(8)))
    assert [row[2] for row in count_table.list_daily_counts(repo.open_project().database, "term")] == [8]
