"""What to try next. The navigator chooses among what the rules offer; it concludes nothing."""
