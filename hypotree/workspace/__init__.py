"""A workspace: its identity and settings, and its commands, one transaction each."""
