"""Parse Markdown into blocks with source spans, and edit it with splices that preserve other bytes."""
