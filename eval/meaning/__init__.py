"""Search by meaning, and warnings of repeats, on model-labelled rewordings."""
