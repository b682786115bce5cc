"""One module per command. The module docstring is the command's help text."""
