"""Pathological input sizes and structures, under memory and CPU time limits."""

import resource
import subprocess

import pytest

from docurator.store.core import limits
from tests.support import COMMAND

PATHS = (
    "docs/glossary.md",
    "docs/adr/0002-x.md",
    "DECISIONS.md",
    "docs/STATE.md",
    ".claude/skills/x/SKILL.md",
    "AGENTS.md",
)
PATHOLOGICAL_DOCUMENTS = {
    "nested quotes": ">" * 50_000 + " deep\n",
    "nested lists": "".join("  " * depth + "- item\n" for depth in range(400)),
    "brackets": "# T\n\n- **" + "[" * 20_000 + "**: " + "(" * 20_000 + "\n",
    "stars and spaces": "## " + "*a " * 10_000 + "\n\n- " + " " * 30_000 + "x" + " " * 30_000 + ":\n",
    "wide table": "|" + "a|" * 2000 + "\n|" + "-|" * 2000 + "\n" + "|x\n" * 500,
    "aliases": "---\na0: &a0 [x, x]\n"
    + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(300))
    + "---\n# T\n",
    "nested yaml": "---\na: " + "[" * 40_000 + "\n---\n# T\n",
    "long yaml list": "---\ntags: [" + "a," * 40_000 + "]\n---\n# T\n",
}


def run_with_limits(repo, *arguments, stdin=b""):
    def set_resource_limits():
        resource.setrlimit(resource.RLIMIT_AS, (1_000_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    result = subprocess.run(
        [COMMAND, *arguments], cwd=repo.root, input=stdin, capture_output=True, preexec_fn=set_resource_limits
    )
    assert result.returncode in (0, 1) and b"Traceback" not in result.stderr, (
        arguments,
        result.returncode,
        result.stderr[-900:],
    )
    return (result.stdout + result.stderr).decode()


@pytest.mark.parametrize("name", PATHOLOGICAL_DOCUMENTS)
def test_pathological_documents_are_parsed_or_rejected(shop, name):
    shop.commit_files(dict.fromkeys(PATHS, PATHOLOGICAL_DOCUMENTS[name]))
    assert "Sign-up is by phone" in run_with_limits(shop, "brief")
    assert run_with_limits(shop, "check", "--json").startswith('{"ok"')


def test_oversized_input_error_names_the_limit(shop):
    with (shop.root / "docs/glossary.md").open("wb") as file:
        file.truncate(5_000_000_000)
    assert "docs/glossary.md is over the limit of 8 MB" in run_with_limits(shop, "list", "terms")
    oversized_input = b"x" * (limits.PROPOSAL_BYTES * 20)
    assert "over the limit of 1 MB" in run_with_limits(
        shop, "propose", "edit", "AGENTS.md", stdin=oversized_input
    )
    assert run_with_limits(shop, "hook", "claude", stdin=b"[" * 5_000_000).startswith("{}\n")
