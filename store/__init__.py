"""Read, review and write a project's memory. This package performs no terminal I/O."""

__version__ = "0.2.0"
