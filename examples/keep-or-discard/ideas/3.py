"""Sort a set by first appearance"""


def distinct(words):
    return sorted(set(words), key=words.index)
