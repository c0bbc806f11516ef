"""The only SQL: the log, its projections, leases and migrations."""
