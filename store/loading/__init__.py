"""What each agent host loads from a project: which files, in which order, and how much of each."""
