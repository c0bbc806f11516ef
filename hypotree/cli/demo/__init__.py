"""A small, real investigation: how to archive a temperature log."""
