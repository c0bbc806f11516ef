"""Importing a table of past runs: a row is a combination, and a column a question or its result."""
