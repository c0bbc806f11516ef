node_id: sorting-helps
data: 5,000 synthetic log lines, which measure.py makes from a fixed seed
baseline: The same lines in their first order, with zlib at level 9
metric: ratio       # the sorted size over the baseline's
passes_at: 0.8
fails_at: 0.95
confounders:
  - Versions of zlib differ a little
limits:
  - Real logs have timestamps, which these lines lack
