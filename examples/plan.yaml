# Why does the nightly build time out?
#
#   hypotree load examples/plan.yaml
#   hypotree next
#
# Edit it and load it again as you learn more: results are kept. Every field of the tool
# create_hypotheses can be used.

goal:
  statement: The nightly build finishes in under ten minutes
  parent_ids: [split-tests, local-mirror]
  edge_type: alternative        # either parent is enough

# id: a statement, or fields. Refuting one prunes all that rests on it.
hypotheses:
  slow-network: Most of the time goes on downloads
  local-mirror:
    statement: With a local package mirror, the build is fast enough
    parent_ids: [slow-network]
  slow-tests: Most of the time goes on tests
  split-tests:
    statement: With the tests split over several workers, the build is fast enough
    parent_ids: [slow-tests]
    estimated_cost: 5

# Rival answers, of which one is right. Each becomes a node such as cache=on, spelt as typed.
questions:
  cache: [on, off]
  python:
    3.10: The build is fastest on Python 3.10
    3.13:
      statement: The build is fastest on Python 3.13
      prior: 0.7
  workers:
    answers: [2, 4, 8]          # the other fields apply to each answer
    parent_ids: [slow-tests]
    exclusion_closed: false     # the right number may be unlisted
