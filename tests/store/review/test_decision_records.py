from docurator.store.review.undo import undo_write
from tests.support import DECISION

DECISION_PATH = "docs/adr/0002-prices.md"
RECORD = DECISION.replace("1. Sign-up is by phone", "2. Prices are in cents")
INDEX = "# Index\n\n- [Sign-up is by phone](adr/0001-sign-up-is-by-phone.md)\n"


def test_decision_record_created_by_an_edit_is_added_to_the_index(shop):
    shop.commit_files({"docs/README.md": INDEX})
    before = shop.read_all_files()
    shop.accept_change("edit", path=DECISION_PATH, content=RECORD)
    assert shop.read_file("docs/README.md") == INDEX + "- [Prices are in cents](adr/0002-prices.md)\n"
    undo_write(shop.open_project())
    assert shop.read_all_files() == before


def test_concurrently_allocated_decision_number_produces_a_warning(shop):
    shop.propose_change("edit", path=DECISION_PATH, content=RECORD)
    assert shop.list_entries("queue")[0]["warnings"] == []
    shop.accept_change("decision", title="Tea is loose", why="It keeps")
    assert shop.list_entries("queue")[0]["warnings"] == ['Its number is already that of "Tea is loose".']
