"""Shared fixtures: a scratch `HOME` without agent environment variables, and temporary git repositories."""

import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support import SHOP, Repo

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("stress", settings.get_profile("quick"), max_examples=1000)
settings.load_profile("stress" if os.environ.get("STRESS") else "quick")

_CLEARED_VARIABLE_PREFIXES = (
    "CLAUDE",
    "CODEX",
    "GEMINI",
    "CURSOR",
    "COPILOT",
    "OPENCODE",
    "GIT_",
    "GITHUB_",
    "XDG_",
    "BASE_REF",
    "NO_COLOR",
    "VISUAL",
    "EDITOR",
)


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    for name in [name for name in os.environ if name.startswith(_CLEARED_VARIABLE_PREFIXES) or name == "CI"]:
        monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
    )
    for name in ("HOME", "USERPROFILE", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return home


@pytest.fixture
def repo(tmp_path):
    """Return an empty git repository named `shop`."""
    return Repo(tmp_path / "shop").init_git()


@pytest.fixture
def shop(repo):
    """Return a repository with one commit: three terms in two tables, a decision record and rules."""
    repo.commit_files(SHOP, "Start")
    return repo
