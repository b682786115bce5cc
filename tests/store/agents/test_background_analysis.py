"""An analysis that is too slow for a hook is completed once, in the background."""

import pytest

from docurator.cli import hooks
from docurator.store.agents import background_analysis
from docurator.store.storage.lock import hold_lock


@pytest.fixture
def processes(shop, monkeypatch):
    """The background processes that the hooks start, in a repository with a stale rule and skill."""
    skill = "---\nname: ship\ndescription: Ship it.\n---\nRun `python tools/ship.py`.\n"
    shop.commit_files(
        {
            "AGENTS.md": "# Rules\n\nRun `python tools/build.py`.\n",
            ".claude/skills/ship/SKILL.md": skill,
            "tools/build.py": "x = 1\n",
            "tools/ship.py": "y = 2\n",
        }
    )
    shop.run_git("rm", "-q", "tools/build.py", "tools/ship.py")
    shop.commit_files()
    processes, start_analysis = [], background_analysis._start_analysis
    monkeypatch.setattr(
        background_analysis, "_start_analysis", lambda root: processes.append(start_analysis(root))
    )
    return processes


def test_session_after_a_timeout_gets_the_results_without_analyzing(make_agent, processes, monkeypatch):
    monkeypatch.setattr(hooks, "_ANALYSIS_TIMEOUT", -1)
    assert "tools/build.py" not in make_agent().start_session()
    assert [process.wait() for process in processes] == [0]
    text = make_agent(session="s2").start_session()
    assert "tools/build.py" in text
    assert "tools/ship.py" in text
    assert "timed out" not in text
    for process in processes:
        process.wait()


def test_hook_does_not_analyze_while_the_background_process_runs(shop, make_agent, processes, monkeypatch):
    monkeypatch.setattr(hooks, "_ANALYSIS_TIMEOUT", 600)
    project = shop.open_project()
    project.list_paths("rules")  # creates the state directory
    with hold_lock(background_analysis._get_lock_path(project.location), 0):
        assert "timed out" in make_agent().start_session()
    assert "tools/build.py" in make_agent(session="s2").start_session()
    assert not processes
