import pytest

from docurator.store.review.external_edits import scan_worktrees


@pytest.fixture
def scanned_shop(shop):
    """Return `shop` after the first run."""
    scan_worktrees(shop.open_project())
    return shop
