"""Searching questions that each have one right answer, by what an experiment would teach.

The model: a combination scores a base, plus a weight for each step that its right answers earn,
such as a block of questions that it answers all rightly. The steps and weights are unknown, and
are learnt along the way. There may be none short of a pass. A wrong answer may also break a
combination outright, above all one that passed alone.
"""

from hypotree.planning.search.right_answers.choosing import Alone, Choice, Together, choose

__all__ = ["Alone", "Choice", "Together", "choose"]
