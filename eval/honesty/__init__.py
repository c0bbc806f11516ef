"""Plays worlds whose truth is known, and counts what hypotree says about them that is false."""
