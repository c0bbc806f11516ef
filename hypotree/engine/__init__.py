"""From the log to facts, and from facts to beliefs. Also replay, time travel and proofs."""
