"""The commands of `python -m eval`, and the options that they share."""
