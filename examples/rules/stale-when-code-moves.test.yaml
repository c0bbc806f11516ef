# A case has no git repository, so `assume` stands in for the move to another commit.

a stale pass is offered again, and its goal is no longer met:
  given:
    fix:
    ship: {is_goal: true, parent_ids: [fix]}
  results:
    fix: pass
  assume:
    - stale(fix)
  expect:
    fix: NEEDS_REVISION because code_moved
    ship: UNTESTED
  offered: [fix]

a fresh pass on a stale premise stands, with a warning:
  given:
    fix:
    speed-up: {parent_ids: [fix]}
  results:
    fix: pass
    speed-up: pass
  assume:
    - stale(fix)
  expect:
    speed-up: VERIFIED
  holds:
    - warn(speed-up, rests_on_stale)

a timeless claim stays verified:
  given:
    data-is-clean: {tags: [timeless]}
  results:
    data-is-clean: pass
  assume:
    - stale(data-is-clean)
  expect:
    data-is-clean: VERIFIED
