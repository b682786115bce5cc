"""Import the agent hosts' past sessions and auto-memory notes. Nothing is read until the user asks."""
