"""Finds out why a combination fails.

The method assumes that a set of members fails exactly when it holds a cause, such as the pair
"gzip on, footer on". That only guides the choice of experiments: nothing here concludes anything.

- `results` indexes the sets that have worked and failed.
- `causes` says which members of each failure are still suspect. The rules name the causes.
- `patterns` finds likely causes in past runs, where nothing is proved yet.
- `splitting` ranks the ways to divide the suspects by how much each would reveal.
- `experiments` turns those divisions into sets that can be tested, for one failure.
- `surprises` notices passes that suggest a flaky failure.
- `planner` picks the failure to work on, and is the entry point for the tools.
- `contrast` applies the same steps to one bad and one good configuration.
- `progress` leads such a diagnosis from end to end, also through a history or a flaky failure.
"""
