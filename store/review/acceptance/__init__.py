"""Track which text of each reviewed file is accepted."""
