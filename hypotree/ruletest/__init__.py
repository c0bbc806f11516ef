"""Tries rule files out: against test cases, or against a copy of the workspace."""
