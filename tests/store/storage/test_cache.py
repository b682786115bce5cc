import os
import shutil
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docurator.store.core import limits
from docurator.store.core.errors import DocuratorError
from docurator.store.markdown import document
from tests.support import DECISION, GLOSSARY, Repo

FILES = {
    "docs/glossary.md": GLOSSARY,
    "docs/adr/0001-a.md": DECISION,
    "docs/adr/0002-b.md": DECISION.replace("1.", "2."),
}
CLOCK_TICK_SECONDS = 0.06


def read_project_contents(project):
    return project.list_terms(), project.list_decisions(), project.list_diagnostics()


@given(
    st.lists(st.tuples(st.sampled_from(sorted(FILES)), st.sampled_from("xyz-"), st.booleans()), max_size=4)
)
def test_cached_and_uncached_reads_are_equal(tmp_path_factory, steps):
    """Apply edits that preserve size and mtime, both within and after the clock tick of the last read."""
    repo = Repo(tmp_path_factory.mktemp("indexed")).write_files(FILES)
    open_project = repo.open_project()
    read_project_contents(open_project)
    for path, letter, wait_for_tick in steps:
        file = repo.root / path
        if letter == "-":
            file.unlink(missing_ok=True)
        else:
            repo.write_files(
                {path: FILES[path].replace("Cart", "Car" + letter).replace("phone", "phon" + letter)}
            )
            os.utime(file, (1e9, 1e9))
        time.sleep(CLOCK_TICK_SECONDS * wait_for_tick)
        copy = tmp_path_factory.mktemp("fresh") / "copy"
        shutil.copytree(repo.root, copy, ignore=shutil.ignore_patterns(".docurator"))
        open_project.refresh()
        assert (
            read_project_contents(open_project)
            == read_project_contents(repo.open_project())
            == read_project_contents(Repo(copy).open_project())
        )


def test_an_unchanged_file_is_not_parsed_again(shop, monkeypatch):
    expected = read_project_contents(shop.open_project())
    monkeypatch.setattr(document, "parse_document", None)
    assert read_project_contents(shop.open_project()) == expected


@pytest.mark.parametrize(
    "corrupt_data",
    [lambda data: b"junk" * 2000, lambda data: data[:5000], lambda data: data.replace(b"Cart", b"Dart")],
)
def test_corrupt_cache_is_rebuilt(shop, corrupt_data):
    time.sleep(CLOCK_TICK_SECONDS)
    expected = shop.list_entries("terms")
    cache_path = shop.root / ".git/docurator/index.sqlite"
    cache_path.write_bytes(corrupt_data(cache_path.read_bytes()))
    assert shop.list_entries("terms") == shop.list_entries("terms") == expected


def test_discovery_skips_vendored_directories_but_not_gitignored_memory(repo):
    skill = "---\nname: ship\n---\n"
    repo.write_files({".gitignore": ".claude/\ndocs/vendor/\n", ".claude/skills/ship/SKILL.md": skill})
    repo.write_files(
        {
            f"{directory}/GLOSSARY.md": GLOSSARY
            for directory in ("docs/ref", "docs/vendor", "docs/node_modules/x", "src")
        }
    )
    assert repo.open_project().list_paths("glossary", "skill") == [
        "docs/ref/GLOSSARY.md",
        "src/GLOSSARY.md",
        ".claude/skills/ship/SKILL.md",
    ]
    repo.write_files({".gitignore": "docs/\n"})
    assert "docs/ref/GLOSSARY.md" in repo.open_project().list_paths("glossary")


def test_symlink_outside_project_is_reported_and_not_read(repo):
    repo.write_files({"../private.md": GLOSSARY})
    (repo.root / "GLOSSARY.md").symlink_to("../private.md")
    assert repo.open_project().list_terms() == []
    assert [diagnostic.code for diagnostic in repo.open_project().list_diagnostics()] == ["OUTSIDE_PROJECT"]
    assert "Cart" not in repo.run_command("brief").stdout


def test_settings_override_paths(shop):
    shop.write_files(
        {"notes/words.md": GLOSSARY, "docurator.toml": '\ufeff[paths]\nglossary = "./notes/words.md"\n'}
    )
    assert {term.path for term in shop.open_project().list_terms()} == {"notes/words.md"}


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ('[paths]\nglosary = "x.md"', "paths.glosary"),
        ('[paths]\nglossary = "missing.md"', "missing.md"),
        ('[paths]\nboard = "../board.md"', "not inside"),
        ('stale_after_days = "soon"', "stale_after_days"),
        ('[direct_edits]\nrules = "maybe"', "maybe"),
        ("[paths", "docurator.toml"),
    ],
)
def test_settings_error_names_invalid_value(shop, text, expected_message):
    with pytest.raises(DocuratorError, match=expected_message):
        shop.write_files({"docurator.toml": text}).open_project().list_terms()


def test_unreadable_file_does_not_affect_other_files(shop):
    shop.write_files(
        {"docs/adr/0002-big.md": b"x" * (limits.FILE_BYTES + 1), "CONTEXT.md": "café".encode("latin-1")}
    )
    project = shop.open_project()
    assert {diagnostic.code for diagnostic in project.list_diagnostics()} == {"TOO_LARGE", "NOT_UTF8"}
    assert (len(project.list_terms()), len(project.list_decisions())) == (3, 1)
