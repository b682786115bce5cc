"""Concurrent writers and app instances. `make stress` runs these tests at full size."""

import json
import os
import subprocess
import sys
import time
from collections import Counter

from benchmarks.terminal import Terminal
from docurator.store.review import queue
from tests.support import COMMAND

IS_FULL_SIZE = bool(os.environ.get("STRESS"))
WRITER_COUNT, ITERATIONS_PER_WRITER = 8, 125 if IS_FULL_SIZE else 4
WRITER_SCRIPT = """
import random, sys
from docurator.cli.dispatch import dispatch_command

writer, iteration_count = sys.argv[1], int(sys.argv[2])
random_generator = random.Random(writer)
for _ in range(iteration_count):
    word = "".join(random_generator.choices("bcdfghjklmnpqrstvwxz", k=14))
    commands = [f"propose term {word} --definition Tea", f"snap create {word}", f"log {word}", "used Cart"]
    for words in map(str.split, random_generator.sample(commands, 4)):
        assert dispatch_command(words) == 0
        print(words[0], word, file=sys.stderr)
"""


def test_every_acknowledged_write_is_stored_exactly_once(shop):
    shop.commit_files({"docs/STATE.md": "# STATE\n\n## Session log\n\n- 2026-03-14 Opened the shop\n"})
    assert shop.run_command("intent", "create", "Sell tea").returncode == 0
    with Terminal([COMMAND], shop.root) as first_app, Terminal([COMMAND], shop.root) as second_app:
        first_app.wait_for_text("Cart")
        second_app.wait_for_text("Cart")
        logs = [shop.root.parent / f"writer{number}.log" for number in range(WRITER_COUNT)]
        writers = []
        for log in logs:
            with log.open("w") as log_file:
                command = [sys.executable, "-c", WRITER_SCRIPT, log.stem, str(ITERATIONS_PER_WRITER)]
                writers.append(
                    subprocess.Popen(command, cwd=shop.root, stdout=subprocess.DEVNULL, stderr=log_file)
                )
        deadline = time.monotonic() + (3000 if IS_FULL_SIZE else 240)
        while any(writer.poll() is None for writer in writers) or queue.count_pending_proposals(
            shop.open_project()
        ):
            assert time.monotonic() < deadline
            for app in (first_app, second_app):
                app.press_keys("1ja")
                app.drain_output(0.1)
    assert [writer.returncode for writer in writers] == [0] * WRITER_COUNT, [
        log.read_text()[-500:] for log in logs
    ]
    acknowledgements = [line.split() for log in logs for line in log.read_text().splitlines()]
    proposed_names = Counter(line[1] for line in acknowledgements if line[0] == "propose")
    assert len(proposed_names) == WRITER_COUNT * ITERATIONS_PER_WRITER
    terms = shop.list_entries("terms")
    assert Counter(term["name"] for term in terms) == proposed_names + Counter(["Cart", "Checkout", "Deploy"])
    assert terms[0]["frequency"] == WRITER_COUNT * ITERATIONS_PER_WRITER
    board = shop.read_file("docs/STATE.md")
    snaps = [json.loads(file.read_text())["what"] for file in (shop.root / ".intent/snaps").iterdir()]
    assert {(board.count(name), snaps.count(name)) for name in proposed_names} == {(1, 1)}
    assert shop.run_json("doctor")["result"]["healthy"]


def test_commits_succeed_while_the_app_runs_and_git_index_is_never_written(shop):
    shop.commit_files(
        {".claude/skills/ship/SKILL.md": "---\nname: ship\n---\nRun `python3 ship.py`.\n", "ship.py": ""}
    )
    with Terminal([COMMAND], shop.root) as app:
        app.wait_for_text("Cart")
        for number in range(200 if IS_FULL_SIZE else 40):
            shop.commit_files({"ship.py": f"print({number})\n", "docs/notes.md": f"# Note {number}\n"})
            app.drain_output(0.01)
        index_path = shop.root / ".git/index"
        before = (index_path.stat().st_mtime_ns, index_path.stat().st_ino)
        # A changed mtime would make `git status` refresh the index.
        os.utime(shop.root / "ship.py", (1e9, 1e9))
        shop.write_files({"docs/glossary.md": shop.read_file("docs/glossary.md").replace("Cart", "Barrow")})
        app.wait_for_text("Barrow")
        for arguments in (["check"], ["list", "skills"], ["list", "queue"], ["brief"]):
            shop.run_command(*arguments)
        assert (index_path.stat().st_mtime_ns, index_path.stat().st_ino) == before
        assert app.process.poll() is None
