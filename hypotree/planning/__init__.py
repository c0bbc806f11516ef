"""Chooses what to try next among what the rules offer. It concludes nothing itself."""
