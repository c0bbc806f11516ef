"""One module a command. Each is listed in `hypotree.cli.registry`."""
