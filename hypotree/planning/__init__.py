"""Chooses what to try next among what the rules offer. It concludes nothing itself.

Start with `planner.py`, which lists the strategies, and `strategy.py`, which defines one. The
answers are data (`steps.py`); `views/steps.py` puts them into words.
"""
