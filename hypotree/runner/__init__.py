"""Runs real commands as experiments, and records their results in a workspace.

Start at `runs`, which has one function for each kind of run. The runner never prints: it tells a
`RunObserver` what happens, and returns a report. It is not public API.
"""
