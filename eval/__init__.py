"""Benchmarks. They drive the product through its public tools, and it knows nothing of them."""
