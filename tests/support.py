"""A temporary repository that tests access through the installed command or the store API."""

import json
import os
import select
import subprocess
import sys
from pathlib import Path

from docurator.store.core.actor import Actor
from docurator.store.review import queue, verdicts
from docurator.store.review.preview import build_preview
from docurator.store.review.startup import open_project

COMMAND = str(Path(sys.executable).parent / "docurator")


GLOSSARY = """# Glossary

## Shop

| Word | What it means |
|---|---|
| **Cart** | What is picked but not paid for |
| **Checkout** | The paying part |

## Work

| Word | What it means |
|---|---|
| **Deploy** | Putting a new version online |
"""
DECISION = (
    "# 1. Sign-up is by phone\n\nDate: 2026-08-24\n\n## Status\n\nAccepted\n\n## Decision\n\nFew use email.\n"
)
RULES = "# Rules\n\n## Tests\n\n- Run the tests.\n\n## Prices\n\n- Read a price from one place.\n"
SHOP = {"docs/glossary.md": GLOSSARY, "docs/adr/0001-sign-up-is-by-phone.md": DECISION, "AGENTS.md": RULES}


class Repo:
    def __init__(self, root):
        self.root = Path(root).resolve()
        self.root.mkdir(parents=True, exist_ok=True)

    def init_git(self):
        self.run_git("init", "-q")
        return self

    def run_git(self, *arguments, env=None, check=True):
        result = subprocess.run(
            ["git", *arguments], cwd=self.root, env=os.environ | (env or {}), capture_output=True, text=True
        )
        assert not (check and result.returncode), result.stderr
        return result.stdout.strip()

    def write_files(self, files):
        """Write `files`, a mapping of path to text or bytes, without newline translation."""
        for path, content in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def read_file(self, path):
        return (self.root / path).read_bytes().decode()

    def read_all_files(self):
        """Return the bytes of every file by relative path, excluding `.git` and `.docurator`."""
        paths = (path for path in self.root.rglob("*") if path.is_file())
        relative_paths = (path.relative_to(self.root) for path in paths)
        excluded_directories = {".git", ".docurator"}
        return {
            relative_path.as_posix(): (self.root / relative_path).read_bytes()
            for relative_path in relative_paths
            if not excluded_directories & set(relative_path.parts)
        }

    def commit_files(self, files=None, message="change", day=None):
        self.write_files(files or {})
        date_variables = (
            dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day}T12:00:00") if day else {}
        )
        self.run_git("add", "-A")
        self.run_git("commit", "-q", "--allow-empty", "-m", message, env=date_variables)
        return self.run_git("rev-parse", "HEAD")

    def open_project(self, actor=Actor.USER):
        return open_project(str(self.root), actor)

    def propose_change(self, kind, **fields):
        return queue.propose_change(self.open_project(), kind, fields, "test").proposal

    def accept_change(self, kind, **fields):
        """Propose a change and approve it through the store API."""
        return self.approve_proposal(self.propose_change(kind, **fields))

    def approve_proposal(self, proposal, **options):
        project = self.open_project()
        return verdicts.approve_proposal(project, build_preview(project, proposal), **options)

    def run_command(self, *arguments, stdin="", interactive=False, env=None, cwd=""):
        """Run the installed command. If `interactive` is true, its standard input is a pseudo-terminal."""
        pty_descriptors = os.openpty() if interactive else ()
        try:
            return subprocess.run(
                [COMMAND, *arguments],
                cwd=self.root / cwd,
                env=os.environ | (env or {}),
                capture_output=True,
                encoding="utf-8",
                timeout=120,
                **({"stdin": pty_descriptors[1]} if interactive else {"input": stdin}),
            )
        finally:
            for descriptor in pty_descriptors:
                os.close(descriptor)

    def run_json(self, *arguments, **options):
        """Run the command with `--json` and return the parsed envelope."""
        result = self.run_command(*arguments, "--json", **options)
        assert "Traceback" not in result.stderr, result.stderr
        return json.loads(result.stdout)

    def list_entries(self, kind):
        return self.run_json("list", kind)["result"]


def read_until(descriptor, marker):
    output = b""
    while marker not in output:
        assert select.select([descriptor], [], [], 60)[0], output
        output += os.read(descriptor, 4096)
    return output
