"""Random sequences of agent edits, mechanical writes, git operations, verdicts, crashes and undo.

Every new text has a unique marker, so the model can tell who wrote each line wherever it ends up.
"""

import itertools
import os
import re
import subprocess
import sys
from contextlib import suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from docurator.store.core.actor import Actor
from docurator.store.core.errors import DocuratorError
from docurator.store.review import external_edits, journal, queue, usage_counts, verdicts
from docurator.store.review.external_edit_operation import extract_file_changes
from docurator.store.review.sync import sync_glossaries
from docurator.store.review.undo import undo_write
from tests.support import Repo

GLOSSARY_PATH, RULES_PATH, SCRIPT_PATH = PATHS = ("docs/glossary.md", "AGENTS.md", ".claude/skills/ship/run")
TERMS = ("Cart", "Order", "Refund")
FILES = {
    GLOSSARY_PATH: "# Glossary\n\n| Term | Definition | Trigger frequency |\n|---|---|---|\n"
    + "".join(f"| {name} | base{index} | 1 |\n" for index, name in enumerate(TERMS)),
    RULES_PATH: "# Rules\n\n- base3\n- base4\n",
    SCRIPT_PATH: "#!/bin/sh\necho base5\n",
    ".claude/skills/ship/SKILL.md": "---\nname: ship\ndescription: Ships.\n---\nShip it.\n",
}
GIT_OPERATIONS = {
    "commit": ["add -A", "commit -qm change"],
    "restore": ["restore ."],
    "stash": ["stash -q"],
    "pop": ["stash pop -q"],
    "switch to main": ["switch -q main"],
    "switch to topic": ["switch -q topic"],
    "merge": ["merge -q --no-edit topic"],
    "push and pull": ["push -q ../hub HEAD:refs/heads/own --force", "pull -q --no-rebase ../hub own"],
    "pull": ["pull -q --no-rebase --no-edit ../teammate main"],
}
CRASH_SCRIPT = """
import os, sys
from tests.support import Repo

repo, remaining_calls = Repo(sys.argv[1]), int(sys.argv[3])
from docurator.store.review import queue
proposal = queue.find_proposal(repo.open_project(), sys.argv[2])

def count_down(event, arguments):
    global remaining_calls
    if event.startswith(("os.re", "ctypes.", "sqlite3.")):
        remaining_calls -= os.path.exists(repo.root / ".docurator/unfinished.json")
    if remaining_calls == 0:
        os._exit(9)

sys.addaudithook(count_down)
repo.approve_proposal(proposal)
"""
indexes = st.integers(0, 5)


def find_markers(text):
    return set(re.findall(r"(?:agent|proposal|remote|base)\d+", text or ""))


class AcceptanceMachine(RuleBasedStateMachine):
    def __init__(self, directory):
        super().__init__()
        self.repo = Repo(directory / "shop").init_git().write_files(FILES)
        (self.repo.root / SCRIPT_PATH).chmod(0o755)
        self.repo.commit_files({".gitignore": "*.html\n"})
        self.repo.run_git("branch", "topic")
        self.repo.run_git("clone", "-q", ".", "../teammate")
        self.repo.run_git("init", "-q", "--bare", "../hub")
        self.teammate = Repo(directory / "teammate")
        self.numbers = itertools.count(10)
        self.markers_by_id = {}  # of every proposal and external edit that was shown
        self.superseded_markers = set()  # a verdict or an undo has replaced them
        self.markers_by_term = {name: {f"base{index}"} for index, name in enumerate(TERMS)}
        self.scans_each_step = False
        external_edits.scan_worktrees(self.repo.open_project())

    def read_text(self, path):
        return self.repo.read_file(path) if (self.repo.root / path).exists() else ""

    def read_markers(self):
        return {marker for path in PATHS for marker in find_markers(self.read_text(path))}

    def read_state(self):
        return {
            path: (data, (self.repo.root / path).stat().st_mode)
            for path, data in self.repo.read_all_files().items()
        }

    def list_items(self, is_external):
        project = self.repo.open_project()
        if is_external:
            external_edits.scan_worktrees(project)
        return [
            item
            for item in queue.list_pending_proposals(project)
            if (item.change.kind == "outside") == is_external
        ]

    @initialize(scans_each_step=st.booleans())
    def choose_scan_frequency(self, scans_each_step):
        self.scans_each_step = scans_each_step

    @rule(path=st.sampled_from(PATHS), index=indexes, action=st.sampled_from(["add", "change", "delete"]))
    def edit_as_agent(self, path, index, action):
        lines, marker = self.read_text(path).splitlines(keepends=True), f"agent{next(self.numbers)}"
        if not (positions := [position for position, line in enumerate(lines) if find_markers(line)]):
            return
        position = positions[index % len(positions)]
        if action == "change":
            lines[position] = re.sub(r"(?:agent|proposal|remote|base)\d+", marker, lines[position])
        elif action == "add":
            template = {GLOSSARY_PATH: f"| Term {marker[5:]} | {{}} | 0 |\n", RULES_PATH: "- {}\n"}.get(
                path, "echo {}\n"
            )
            lines.insert(position + 1, template.format(marker))
        elif len(positions) > 1:
            del lines[position]
        self.repo.write_files({path: "".join(lines)})

    @rule()
    def delete_script_as_agent(self):
        (self.repo.root / SCRIPT_PATH).unlink(missing_ok=True)

    @rule(actor=st.sampled_from([Actor.USER, Actor.AGENT]), name=st.sampled_from(TERMS))
    def fold_counts(self, actor, name):
        project = self.repo.open_project(actor)
        usage_counts.record_uses(project, [("term", name.lower())])
        with suppress(DocuratorError):
            sync_glossaries(project, "test", fold_counts=True)

    @rule(name=st.sampled_from([*TERMS, "", ""]), crash_point=st.sampled_from([0] * 12 + [1, 2, 3, 5]))
    def propose_and_approve(self, name, crash_point):
        marker = f"proposal{next(self.numbers)}"
        proposal = self.repo.propose_change("term", name=name or f"Term {marker[8:]}", definition=marker)
        self.markers_by_id[proposal.id] = {marker}
        state = self.read_state()
        if crash_point:
            arguments = [sys.executable, "-c", CRASH_SCRIPT, self.repo.root, proposal.id, str(crash_point)]
            assert subprocess.run(arguments, check=False).returncode in (0, 9)
        else:
            self.repo.approve_proposal(proposal)
        if queue.find_proposal(self.repo.open_project(), proposal.id).status == "pending":
            assert self.read_state() == state
        else:
            assert marker in self.read_markers()
            self.superseded_markers |= self.markers_by_term.get(name, set())
        self.markers_by_term.get(name, set()).add(marker)

    @rule(index=indexes, keeps=st.booleans(), undoes=st.booleans())
    def decide_external_edit(self, index, keeps, undoes):
        if not (items := self.list_items(is_external=True)):
            return
        item, state = items[index % len(items)], self.read_state()
        files = extract_file_changes(item.change)
        old_markers, new_markers = (
            find_markers(b"".join(file.contents[side] or b"" for file in files).decode()) for side in (0, 1)
        )
        if keeps:
            self.markers_by_id[item.id] = new_markers - old_markers
            self.superseded_markers |= old_markers - new_markers
            self.repo.approve_proposal(item)
        else:
            verdicts.reject_proposal(self.repo.open_project(), item)
            assert all((self.repo.open_project().read_bytes(file.path)) == file.before for file in files)
            assert not self.read_text(SCRIPT_PATH) or os.access(self.repo.root / SCRIPT_PATH, os.X_OK)
        assert item.change.title not in [other.change.title for other in self.list_items(is_external=True)]
        if undoes:
            undo_write(self.repo.open_project())
            assert self.read_state() == state
            assert files in [
                extract_file_changes(other.change) for other in self.list_items(is_external=True)
            ]

    @rule(index=indexes)
    def undo_step(self, index):
        project = self.repo.open_project()
        if entries := journal.list_entries(project, 3, include_undone=False):
            markers = self.read_markers()
            with suppress(DocuratorError):
                undo_write(project, entries[index % len(entries)])
            self.superseded_markers |= markers - self.read_markers()

    @rule(name=st.sampled_from(sorted(GIT_OPERATIONS)))
    def run_git_operation(self, name):
        if name == "pull":
            marker = f"remote{next(self.numbers)}"
            self.teammate.commit_files(
                {RULES_PATH: self.teammate.read_file(RULES_PATH).replace("\n\n", f"\n\n- {marker}\n", 1)}
            )
        for command in GIT_OPERATIONS[name]:
            self.repo.run_git(*command.split(), check=False)
        if self.repo.run_git("ls-files", "--unmerged"):
            self.repo.run_git("reset", "-q", "--merge")

    @invariant()
    def check_step(self):
        if self.scans_each_step:
            self.check_acceptance()

    @rule()
    def check_acceptance(self):
        accepted_texts = {path: self.read_text(path) for path in PATHS}
        for item in self.list_items(is_external=True):
            accepted_texts |= {
                file.path: (file.before or b"").decode() for file in extract_file_changes(item.change)
            }
        accepted_markers = find_markers(" ".join(accepted_texts.values()))
        project = self.repo.open_project()
        approved_markers = {
            marker
            for proposal_id, markers in self.markers_by_id.items()
            if (proposal := queue.get_proposal(project, proposal_id)) and proposal.status == "approved"
            for marker in markers
        }
        # An agent's text is accepted by a verdict, or is still queued.
        assert {marker for marker in accepted_markers if marker.startswith("agent")} <= approved_markers
        # An approved proposal is accepted text, is in git, or was replaced with the user's consent.
        history_markers = find_markers(self.repo.run_git("log", "--all", "--reflog", "-m", "-p", "--format="))
        approved_proposals = {marker for marker in approved_markers if marker.startswith("proposal")}
        assert approved_proposals <= accepted_markers | history_markers | self.superseded_markers
        # An agent's deletion of the original text is queued too.
        assert find_markers(" ".join(FILES.values())) <= accepted_markers | self.superseded_markers
        # Approved and remote text is not queued, unless unreviewed text is in the same file.
        for path in PATHS:
            markers = find_markers(self.read_text(path))
            if all(marker in approved_markers or marker.startswith(("base", "remote")) for marker in markers):
                assert markers - self.superseded_markers <= accepted_markers
        assert all(queue.get_proposal(project, key) for key in self.markers_by_id if key.startswith("p-"))

    def teardown(self):
        if sys.exception() is None:
            self.check_acceptance()


def test_unreviewed_text_is_never_accepted_and_approved_text_is_never_lost(tmp_path_factory):
    run_state_machine_as_test(
        lambda: AcceptanceMachine(tmp_path_factory.mktemp("machine")),
        settings=settings(max_examples=settings().max_examples // 8, stateful_step_count=20),
    )
