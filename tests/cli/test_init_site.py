"""New documents stay out of a `docs/` that a site generator publishes."""

import pytest

PAGES = {"docs/README.md": "# Manual\n\n- [Install](install.md)\n", "docs/install.md": "# Install\n"}
MKDOCS = {"mkdocs.yml": "site_name: Shop\n"}


def read_site_files(repo):
    return {path: data for path, data in repo.read_all_files().items() if path.startswith("docs/")}


@pytest.mark.parametrize(
    ("files", "expected_directory"),
    [
        (MKDOCS, "agent-docs"),
        ({"mkdocs.yaml": "\ufeffdocs_dir: './docs'\r\n"}, "agent-docs"),
        ({"docusaurus.config.ts": "export default {};\n"}, "agent-docs"),
        ({"website/docusaurus.config.js": "module.exports = {docs: {path: '../docs'}};\n"}, "agent-docs"),
        ({"docs/.vitepress/config.mts": "export default {};\n"}, "agent-docs"),
        ({"docs/conf.py": "project = 'shop'\n"}, "agent-docs"),
        ({"docs/source/conf.py": "project = 'shop'\n"}, "agent-docs"),
        ({"docs/book.toml": "[book]\n"}, "agent-docs"),
        ({"book.toml": '[book]\nsrc = "docs"\n'}, "agent-docs"),
        ({"docs/_config.yml": "theme: minima\n"}, "agent-docs"),
        ({"docs/config/_default/hugo.toml": "title = 'Shop'\n"}, "agent-docs"),
        ({"config.toml": "contentDir = 'docs'\n"}, "agent-docs"),
        ({"docs/package.json": "{}\n"}, "agent-docs"),
        ({"docs/CNAME": "docs.example.com\n"}, "agent-docs"),
        ({"agent-docs/AGENT-PROTOCOL.md": "# Protocol\n"}, "agent-docs"),
        ({}, "docs"),
        ({"mkdocs.yml": "docs_dir: manual\n"}, "docs"),
        ({"book.toml": '[book]\ntitle = "Shop"\n'}, "docs"),
        ({"config.toml": "output = 'docs'\n"}, "docs"),
        ({"website/docusaurus.config.js": "module.exports = {docs: {path: 'docs'}};\n"}, "docs"),
        ({"packages/cart/mkdocs.yml": "site_name: Cart\n"}, "docs"),
        ({"docs/examples/conf.py": "DEBUG = True\n"}, "docs"),
        ({"agent-docs/README.md": "# Notes\n"}, "docs"),
        (MKDOCS | {"docs/AGENT-PROTOCOL.md": "# Protocol\n"}, "docs"),
    ],
)
def test_document_directory_depends_on_the_site_configuration(repo, files, expected_directory):
    assert repo.write_files(PAGES | files).open_project().get_document_directory() == expected_directory


def test_init_leaves_the_site_unchanged_and_its_documents_are_used(repo):
    repo.commit_files(PAGES | MKDOCS | {"docs/unlisted.md": "# Unlisted\n\n[Route](nowhere.md)\n"})
    site_files = read_site_files(repo)
    repo.run_command("init", "--host", "claude")
    assert {path for path in repo.read_all_files() if path.startswith("agent-docs/")} == {
        f"agent-docs/{name}"
        for name in (
            "AGENT-PROTOCOL.md",
            "README.md",
            "STATE.md",
            "glossary.md",
            "glossary.html",
            "decisions/README.md",
        )
    }
    assert "agent-docs/AGENT-PROTOCOL.md" in repo.read_file("AGENTS.md")
    assert repo.run_json("check")["result"] == []
    initialized_files = repo.read_all_files()
    repo.run_command("init", "--host", "claude")
    assert repo.read_all_files() == initialized_files

    repo.accept_change("term", name="Cart", definition="Picked goods.")
    repo.accept_change("decision", title="Store cents", why="Floats round.")
    repo.run_command("log", "Added the cart")
    project = repo.open_project()
    assert [term.path for term in project.list_terms()] == ["agent-docs/glossary.md"]
    assert [decision.path for decision in project.list_decisions()] == [
        "agent-docs/decisions/0001-store-cents.md"
    ]
    assert "Added the cart" in repo.read_file("agent-docs/STATE.md")
    assert repo.run_json("check")["result"] == []
    assert read_site_files(repo) == site_files


def test_first_entries_without_init_stay_out_of_the_site(repo):
    repo.commit_files(PAGES | MKDOCS)
    site_files = read_site_files(repo)
    repo.accept_change("term", name="Cart", definition="Picked goods.")
    repo.accept_change("decision", title="Store cents", why="Floats round.")
    repo.run_command("log", "Added the cart")
    project = repo.open_project()
    assert [term.id for term in project.list_terms()] == ["term:cart"]
    assert (len(project.list_decisions()), project.list_paths("board")) == (1, ["agent-docs/STATE.md"])
    assert read_site_files(repo) == site_files


def test_memory_that_the_site_already_has_stays_in_use(repo):
    record = "# 1. Use tabs\n\nStatus: accepted\n\n## Decision\n\nTabs.\n"
    glossary = "# Glossary\n\n## Order\n\nA paid cart.\n"
    repo.commit_files(PAGES | MKDOCS | {"docs/glossary.md": glossary, "docs/adr/0001-use-tabs.md": record})
    site_files = read_site_files(repo)
    repo.run_command("init", "--host", "claude")
    assert read_site_files(repo) == site_files
    repo.accept_change("term", name="Cart", definition="Picked goods.")
    repo.accept_change("decision", title="Store cents", why="Floats round.")
    project = repo.open_project()
    assert {term.path for term in project.list_terms()} == {"docs/glossary.md"}
    assert {decision.path.rpartition("/")[0] for decision in project.list_decisions()} == {"docs/adr"}
    assert repo.run_json("check")["result"] == []
