"""Use a set"""


def distinct(words):
    return list(set(words))
