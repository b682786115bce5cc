from docurator.store.retrieval import search
from docurator.store.storage.search_index import IndexedEntry


def list_titles(project, query):
    project.refresh()
    return [hit.title for hit in search.search_entries(project, query).hits]


def test_reused_index_follows_file_changes(repo):
    repo.write_files({"GLOSSARY.md": "# Glossary\n\n## Crate\n\nA wooden box.\n"})
    project = repo.open_project()
    assert list_titles(project, "wooden") == ["Crate"]
    index = project.idle_search_index
    repo.write_files({"GLOSSARY.md": "# Glossary\n\n## Pallet\n\nA wooden platform.\n"})
    assert list_titles(project, "wooden") == ["Pallet"]
    assert project.idle_search_index is index


def test_released_index_drops_temporary_entries(shop):
    project = shop.open_project()
    index = search.open_index(project, ["term"], [])
    entry = IndexedEntry("term", "quokka", "Quokka", "active", "GLOSSARY.md", 1, 1.0, "quokka")
    index.insert_entry(search.UNMERGED_SOURCE, "fingerprint", entry, "Quokka", "A marsupial.")
    assert index.find_row_ids("quokka")
    search.release_index(project, index)
    reused_index = search.open_index(project, ["term"], [])
    assert not reused_index.find_row_ids("quokka")
    assert reused_index.find_row_ids("cart")


def test_nested_callers_get_separate_indexes(shop):
    project = shop.open_project()
    list_titles(project, "cart")
    assert search.open_index(project, ["term"], []) is not search.open_index(project, ["term"], [])
