import os

from docurator.store.review.unreviewed_markers import find_unreviewed_ids
from tests.store.review.acceptance.support import GLOSSARY_PATH, list_queue
from tests.support import GLOSSARY


def test_uncommitted_entries_are_unreviewed_if_the_state_file_is_unreadable(shop, monkeypatch):
    assert list_queue(shop) == []
    shop.write_files({GLOSSARY_PATH: GLOSSARY.replace("The paying part", "A till")})
    project, has_access = shop.open_project(), os.access
    # A mode cannot deny access to root, which runs the tests in containers.
    monkeypatch.setattr(
        os, "access", lambda path, mode: path != project.database.path and has_access(path, mode)
    )
    assert find_unreviewed_ids(project, [GLOSSARY_PATH]) == {"term:checkout"}
