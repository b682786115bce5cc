def test_verdict_on_several_proposals_is_one_undo_step(shop):
    shop.accept_change("term", name="Lot", definition="One picking")
    files = shop.read_all_files()
    proposal_ids = [
        shop.propose_change("term", name=name, definition="A box").id for name in ("Crate", "Tub")
    ]
    for verdict in ("approve", "reject"):
        assert shop.run_json(verdict, *proposal_ids, interactive=True)["ok"]
        result = shop.run_json("undo", interactive=True)["result"]
        assert [entry["proposal"] for entry in result["undone"]] == proposal_ids[::-1]
        assert result["proposal"] == proposal_ids[-1]
        assert shop.read_all_files() == files
        assert [item["id"] for item in shop.list_entries("queue")] == proposal_ids
