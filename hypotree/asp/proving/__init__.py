"""Explains from the rules themselves why an atom holds, or why it does not."""

from hypotree.asp.proving.proofs import prove
from hypotree.asp.proving.routes import why_not

__all__ = ["prove", "why_not"]
