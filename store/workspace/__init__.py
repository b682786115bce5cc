"""The worktree: its location, settings, files and git repository."""
