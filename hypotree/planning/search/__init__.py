"""Choosing experiments for a goal over questions, without listing their combinations."""
