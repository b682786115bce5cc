"""Agent host integration: hook event handling, context injection and host setup."""
