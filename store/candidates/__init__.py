"""Candidates for a first glossary and decision log, and the tasks that give them to the user's agent."""
