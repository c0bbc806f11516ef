"""The changes that callers can make. Each runs inside one write transaction."""
