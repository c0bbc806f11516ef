"""Work on a store as a whole: checking, mending, backing up, exporting and importing it."""
