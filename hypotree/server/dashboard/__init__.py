"""The workspace in a browser: a live page, and a self-contained report."""
