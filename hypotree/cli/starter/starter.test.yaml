# Cases for starter.lp. Run them with: hypotree rules test
# Each starts from an empty workspace of its own, so your real one is never touched.

a parked hypothesis is not handed out:
  given:                          # nodes by id, each with its fields
    rewrite: {tags: [parked]}
    patch:
    revert:
  results:                        # pass, fail, or a score from 0 to 1
    revert: fail
  expect:                         # the statuses that must follow
    rewrite: UNTESTED
    revert: INVALIDATED
  offered: [patch]                # all that `hypotree next` may choose from
