"""Parsers for the files that define a project's tasks, dependencies and toolchain versions."""
