"""Use a dictionary"""


def distinct(words):
    return list(dict.fromkeys(words))
