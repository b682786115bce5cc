"""Memory retrieval: term mentions, full-text search and the brief."""
