"""Tuning with ranges, constraints and several objectives, beside Optuna."""
