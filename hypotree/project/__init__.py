"""What is on disk around a workspace: git, settings, its identity and its rule files."""
