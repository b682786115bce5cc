import pytest

from docurator.store.core.errors import DocuratorError
from docurator.store.review import journal
from docurator.store.review.undo import undo_latest_step
from tests.store.review.acceptance.support import GLOSSARY_PATH, list_titles


@pytest.mark.parametrize("error_code", ["EDITED_SINCE", "WRITE_FAILED"])
def test_batch_is_undone_whole_or_not_at_all(shop, error_code):
    original_files = shop.read_all_files()
    with journal.record_in_batch(journal.create_batch_id()):
        shop.accept_change("term", name="Lot", definition="A batch")
        shop.accept_change("term", name="Crate", definition="A box")
        shop.accept_change("rule", title="Tests", text="Keep them fast.")
    approved_text = shop.read_file(GLOSSARY_PATH)
    if error_code == "EDITED_SINCE":
        shop.write_files({GLOSSARY_PATH: approved_text.replace("A batch", "A series")})
    else:
        (shop.root / GLOSSARY_PATH).chmod(0o444)
    expected_files = shop.read_all_files()
    with pytest.raises(DocuratorError) as raised:
        undo_latest_step(shop.open_project())
    assert (raised.value.code, shop.read_all_files()) == (error_code, expected_files)

    (shop.root / GLOSSARY_PATH).chmod(0o644)
    shop.write_files({GLOSSARY_PATH: approved_text})
    assert len(undo_latest_step(shop.open_project())) == len(list_titles(shop)) == 3
    assert shop.read_all_files() == original_files
