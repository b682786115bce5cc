"""The state database, the cache and other internal files."""
