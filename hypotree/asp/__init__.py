"""The only code that uses clingo: it parses, checks, solves and explains rules."""
