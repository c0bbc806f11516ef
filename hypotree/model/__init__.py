"""Plain typed data: nodes, evidence, events, beliefs and errors."""
