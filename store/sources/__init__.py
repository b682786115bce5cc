"""Readers and edit planners for each entry kind."""
