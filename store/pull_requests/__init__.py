"""Report what a branch does to the memory, from git objects alone."""
