"""Explains from the rules themselves why an atom holds, or why it does not."""

from hypotree.logic.proving.proofs import prove
from hypotree.logic.proving.routes import why_not

__all__ = ["prove", "why_not"]
