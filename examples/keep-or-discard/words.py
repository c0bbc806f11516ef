"""The program to speed up."""


def distinct(words):
    """Each word once, in the order in which they first appear."""
    seen = []
    for word in words:
        if word not in seen:
            seen.append(word)
    return seen
