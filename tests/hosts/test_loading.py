"""Compare `docurator context` with the files that each real host sends to the model."""

import re

import pytest

SHARED_PATHS = (
    *("AGENTS.md", "api/AGENTS.md", "web/AGENTS.md", "docs/imported.md", "GEMINI.md", "api/GEMINI.md"),
    *(".claude/rules/always.md", ".claude/rules/scoped.md", ".cursor/rules/style.mdc"),
    *(
        ".github/copilot-instructions.md",
        ".github/instructions/all.instructions.md",
        ".github/instructions/unscoped.instructions.md",
    ),
)
OVERRIDING_PATHS = (
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "CLAUDE.local.md",
    "api/CLAUDE.md",
    "AGENTS.override.md",
)
FRONT_MATTER = {
    ".claude/rules/scoped.md": '---\npaths: ["api/**"]\n---\n',
    ".github/instructions/all.instructions.md": '---\napplyTo: "**"\n---\n',
}
IMPORTING_PATHS = ("AGENTS.md", "GEMINI.md")


def find_marked_paths(request):
    return set(re.findall(r"Marker of (\S+) ends", request))


def list_predicted_paths(repo, host, path, loads):
    files = repo.run_json("context", path, "--host", host)["result"]
    return {file["path"] for file in files if file["load"] in loads}


@pytest.mark.parametrize(
    ("paths", "start"),
    [(SHARED_PATHS, "."), (SHARED_PATHS + OVERRIDING_PATHS, "."), (SHARED_PATHS + OVERRIDING_PATHS, "api")],
    ids=["fallback", "root", "subdirectory"],
)
def test_context_lists_the_files_that_the_host_loads(driver, repo, paths, start):
    files = {path: f"{FRONT_MATTER.get(path, '')}Marker of {path} ends here.\n" for path in paths}
    files |= {path: f"{files[path]}\n@docs/imported.md\n" for path in IMPORTING_PATHS}
    repo.commit_files(files | {"api/server.py": "port = 1\n"})
    steps = [driver.make_read_step(repo.root / "api/server.py")]
    first_request, last_request = driver.run_session(repo.root / start, "Hello", steps).requests
    assert find_marked_paths(first_request) == list_predicted_paths(repo, driver.name, start, {"always"})
    if start == ".":
        expected_paths = list_predicted_paths(repo, driver.name, "api/server.py", {"always", "path"})
        assert find_marked_paths(last_request) == expected_paths
