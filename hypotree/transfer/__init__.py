"""Moves work in and out of a workspace: plans, past runs, exports and backups."""
