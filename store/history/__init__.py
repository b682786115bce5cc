"""Work status: the board's log and checkboxes, and Intent's intents and snaps."""
