"""A module per host, which finds this project's transcripts and turns their records into events."""
