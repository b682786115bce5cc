"""Check that generated documentation pages are current and that documented commands run."""

import os
import re
import runpy
import subprocess
from pathlib import Path

import pytest

from docurator.cli.registry import COMMANDS, get_command
from docurator.store.demo import build_demo
from docurator.store.workspace.settings import parse_settings
from tests.support import COMMAND

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def extract_code_blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


def list_pages_with_language(language):
    return [pytest.param(page, id=page.name) for page in PAGES if extract_code_blocks(page, language)]


def test_generated_pages_are_current():
    for name, text in runpy.run_path(str(ROOT / "docs/generate.py"))["render_pages"]().items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == text, "Run `make docs`."


@pytest.fixture
def run_shell(tmp_path):
    """Yield a function that runs a shell line in the demo project with a pseudo-terminal as stdin."""
    build_demo(str(tmp_path / "shop"))
    path_variable = {"PATH": os.path.dirname(COMMAND) + os.pathsep + os.environ["PATH"]}
    master_fd, slave_fd = os.openpty()

    def run_line(line):
        for name in re.findall(r"< ([\w.-]+)", line):
            (tmp_path / "shop" / name).write_text("# Steps\n\nRun the tests.\n")
        os.write(master_fd, b"\x04")  # EOF, for a command that reads standard input.
        options = {"stdin": slave_fd, "capture_output": True, "text": True, "timeout": 120}
        result = subprocess.run(
            ["bash", "-c", line], cwd=tmp_path / "shop", env=os.environ | path_variable, **options
        )
        assert "Traceback" not in result.stderr, (line, result.stderr)
        return result

    with open(master_fd), open(slave_fd):
        yield run_line


@pytest.mark.parametrize("page", list_pages_with_language("console"))
def test_console_examples_succeed(page, run_shell):
    """A command must fail only if its documented output contains `FAILED`."""
    for block in extract_code_blocks(page, "console"):
        for line, documented_output in re.findall(
            r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE
        ):
            result = run_shell(line)
            assert result.returncode == int("FAILED" in documented_output), (
                line,
                result.stdout,
                result.stderr,
            )


@pytest.mark.parametrize("page", list_pages_with_language("sh"))
def test_shell_examples_have_no_usage_errors(page, run_shell):
    """These examples use ids and files of another project, so exit status 1 is allowed but 2 is not."""
    for block in extract_code_blocks(page, "sh"):
        for line in re.findall(r"^.*\bdocurator\b.*", block.replace("\\\n", " "), re.MULTILINE):
            result = run_shell(line)
            assert result.returncode in (0, 1), (line, result.stdout, result.stderr)


def test_help_examples_have_no_usage_errors(run_shell):
    examples = [
        line
        for name in COMMANDS
        for line in get_command(name).__doc__.partition("\n\nExample")[2].replace("\\\n", " ").splitlines()
        if "docurator" in line
    ]
    assert len(examples) > len(COMMANDS) / 2
    for line in examples:
        result = run_shell(line)
        assert result.returncode in (0, 1), (line, result.stdout, result.stderr)


@pytest.mark.parametrize("page", list_pages_with_language("toml"))
def test_settings_examples_are_valid(page):
    for block in extract_code_blocks(page, "toml"):
        assert parse_settings(block) != parse_settings("")


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_manual_stays_within_its_word_limit():
    pages = [*PAGES, *(ROOT / "docs/decisions").glob("*.md")]
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in pages) <= 12_000
