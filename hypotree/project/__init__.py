"""Reads the project on disk: its git checkout, settings, rule files and workspace name."""
