"""One declaration a tool. MCP, the Python API and the command line all project these."""
