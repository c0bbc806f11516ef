"""Explains from the rules themselves why an atom holds, or why it does not.

Both start from the solved model, so a new rule is explained without any new Python.

- `prove`: `tracing` rewrites the rules to report each instance that fired on the way to the atom,
  and `proofs` picks the shortest proof among those.
- `why_not`: `routes` takes each rule that could have concluded the atom, and `obstacles` finds
  which of its conditions fail.

`phrasing` gives each atom a sentence, from the comments in the rule files. The results are the
plain data of `model.proofs`.
"""

from hypotree.asp.proving.proofs import prove
from hypotree.asp.proving.routes import why_not

__all__ = ["prove", "why_not"]
