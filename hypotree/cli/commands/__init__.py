"""The commands, grouped by job. `hypotree.cli.registry` says which function runs each one."""
