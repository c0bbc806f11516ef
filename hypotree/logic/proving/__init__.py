"""Explains from the rules themselves why an atom holds, or why it does not."""

from hypotree.logic.proving.proofs import prove

__all__ = ["prove"]
