"""Time, memory and reply size over MCP stdio: beside the peer, and as a workspace grows."""
