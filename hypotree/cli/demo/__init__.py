"""A small, real investigation: which step of an archiver damages a temperature log."""
