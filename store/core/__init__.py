"""Types and pure functions that every layer shares. This package performs no I/O."""
