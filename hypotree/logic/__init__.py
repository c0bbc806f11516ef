"""The only clingo: facts, solving, slicing and proofs."""
