"""Arithmetic on results: means, posteriors, comparisons and odds."""
