"""Finding out why combinations fail.

All of it assumes that failure is monotone: a set fails exactly when it holds a cause. Nothing
here changes a belief. It reads results, and chooses what to try.
"""
