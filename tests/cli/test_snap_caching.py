import time

from docurator.store.retrieval.brief import build_brief
from docurator.store.review import external_edits
from docurator.store.sources.layout import LayoutLoader


def test_snap_causes_no_scan_and_no_classification(shop, monkeypatch):
    def run_brief():
        time.sleep(0.06)  # a file that was modified in the current clock tick is not cached
        return build_brief(shop.open_project())

    shop.run_json("intent", "create", "Ship it")
    shop.run_json("snap", "create", "First step")
    run_brief()
    run_brief()
    shop.run_json("snap", "create", "Second step")
    monkeypatch.setattr(external_edits, "compare_with_baseline", None)
    monkeypatch.setattr(LayoutLoader, "_classify_files", None)
    brief = run_brief()
    assert brief.failures == []
    assert "Second step" in brief.text
