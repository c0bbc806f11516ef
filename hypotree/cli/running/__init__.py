"""`hypotree run`: the loop of next, test and record, with a real command as the test."""
