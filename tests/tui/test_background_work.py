"""Slow work runs beside the UI, and its partial results are displayed."""

import asyncio
import subprocess
import sys

import pytest

from docurator.store.core.errors import DocuratorError
from docurator.store.markdown.document import Document
from docurator.store.project import Project
from docurator.tui import cache_warmup, change_bursts
from docurator.tui.panes import glossary_preview
from docurator.tui.subprocess_job import run_in_subprocess
from tests.tui.driver import RULES, launch_app


def test_subprocess_job_returns_its_result(shop):
    terms = asyncio.run(run_in_subprocess(str(shop.root), Project.list_terms))
    assert terms
    assert terms == shop.open_project().list_terms()


def test_subprocess_job_raises_its_error(shop):
    shop.write_files({"docurator.toml": "[paths\n"})
    with pytest.raises(DocuratorError) as error:
        asyncio.run(run_in_subprocess(str(shop.root), Project.list_terms))
    assert error.value.code == "BAD_SETTINGS"


@pytest.mark.parametrize(
    ("header", "entry"),
    [
        ("", "## Term {0}\n\nMeaning {0}.\nSecond line.\n\n"),
        ("", "- **Term {0}**: Meaning {0}.\n"),
        ("| Term | Definition |\n|---|---|\n", "| Term {0} | Meaning {0}. |\n"),
    ],
)
def test_glossary_preview_is_a_prefix_of_the_terms(repo, monkeypatch, header, entry):
    repo.write_files({"docs/glossary.md": f"# Glossary\n\n{header}{''.join(map(entry.format, range(60)))}"})
    project = repo.open_project()
    assert glossary_preview.load_preview(project) is None
    monkeypatch.setattr(glossary_preview, "_MIN_FILE_BYTES", 1000)
    monkeypatch.setattr(glossary_preview, "_PREVIEW_BYTES", 500)
    preview_terms = glossary_preview.load_preview(project).entries
    assert 5 < len(preview_terms) < 60
    assert preview_terms == project.list_terms()[: len(preview_terms)]


@pytest.mark.parametrize(
    ("change_times", "expected_delay"),
    [([0], 0), ([0, 0.125], 0), ([0, 3], 0), ([0, 0.5], 1), ([step / 2 for step in range(10)], 0.5)],
    ids=["one save", "two events of one save", "separate saves", "series", "series at the maximum"],
)
def test_background_work_waits_only_for_a_series_of_saves(monkeypatch, change_times, expected_delay):
    monkeypatch.setattr(change_bursts, "_MAX_GAP_SECONDS", 1)
    detector = change_bursts.BurstDetector()
    for change_time in change_times:
        detector.record_change(change_time)
    assert detector.compute_delay(change_times[-1], request_time=0) == expected_delay


def test_warmup_caches_the_rules_and_starts_only_without_a_cache(repo, monkeypatch):
    repo.commit_files({"AGENTS.md": RULES})
    with cache_warmup.warm_empty_cache(repo.open_project()) as is_first_run:
        assert is_first_run
    subprocess.run([sys.executable, "-m", cache_warmup.__name__, repo.root], check=True)
    monkeypatch.setattr(Document, "blocks", property(lambda _: pytest.fail("A file was parsed again.")))
    with cache_warmup.warm_empty_cache(project := repo.open_project()) as is_first_run:
        assert not is_first_run
        assert [rule.title for rule in project.list_rules()] == ["Prices", "Tests"]
    assert repo.run_git("status", "--porcelain") == ""


async def test_displayed_diff_waits_for_a_series_of_saves_and_a_new_row_does_not(shop, monkeypatch):
    for name in ("Invoice", "Refund"):
        shop.propose_change("term", name=name, definition=f"A document called {name}.")
    async with launch_app(shop) as ui:
        delays = [0, 1, 1]
        monkeypatch.setattr(ui.main.loader.bursts, "compute_delay", lambda *_: delays.pop() if delays else 0)
        await ui.press_keys("j")
        assert delays == [0, 1, 1]
        ui.main.detail.load_task.request_run()
        await ui.main.detail.load_task.idle.wait()
        assert delays == []
