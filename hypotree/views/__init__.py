"""What readers are shown: nodes, tables, maps, proofs and summaries. Views only read."""
