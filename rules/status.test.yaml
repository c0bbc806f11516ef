# Which status wins when several apply: INVALIDATED, PRUNED, NEEDS_REVISION, VERIFIED,
# EXHAUSTED, BLOCKED, IN_PROGRESS, UNTESTED.

a node's own failure outranks its pruning:
  given: {seal: , pump: {parent_ids: [seal]}}
  results: {seal: 0, pump: 0}
  expect: {pump: INVALIDATED because failed}
  offered: []

pruning outranks a review, a shortfall and a block:
  given:
    seal:
    pump: {parent_ids: [seal]}
    tap: {parent_ids: [seal]}
    hose: {parent_ids: [seal]}
  results: {pump: [1, 0], tap: 0.5, hose: {override: BLOCKED}, seal: 0}
  expect:
    pump: PRUNED because premise_is_dead
    tap: PRUNED because premise_is_dead
    hose: PRUNED because premise_is_dead

a review outranks retirement:
  given:
    glass: {exclusion_group: vessel}
    steel: {exclusion_group: vessel}
    thinner_steel: {parent_ids: [steel], edge_type: REFINEMENT}
  results: {steel: [1, 0], glass: 1}
  expect: {steel: NEEDS_REVISION because contested}
  offered: [steel]

a noisy node is in progress, and offered again, until its samples settle it:
  given:
    dose: {evidence_regime: stochastic}
    placebo: {evidence_regime: stochastic}
  results:
    dose: [1, 0, 1]
    placebo: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
  expect: {dose: IN_PROGRESS because sampling, placebo: INVALIDATED}
  offered: [dose]

# --- Infrastructure errors

three errors in a row block a node, and two do not:
  given: {seal: , valve: , dose: {evidence_regime: stochastic}}
  results:
    seal: [&error {evidence_kind: infra}, *error, *error]
    valve: [*error, *error]
    dose: [1, *error, *error, *error]
  expect: {seal: BLOCKED because keeps_erroring, valve: UNTESTED, dose: BLOCKED}
  offered: [valve]

errors never move a settled belief:
  given: {glass: {exclusion_group: vessel}, steel: {exclusion_group: vessel}}
  results:
    glass: [1, *error, *error, *error]
    steel: [*error, *error, *error]
  expect: {glass: VERIFIED because passed, steel: EXHAUSTED because rival_confirmed}

a node under review stays so, but is not offered while its test cannot run:
  given: {seal: }
  results:
    seal: [1, 0, *error, *error, *error]
  expect: {seal: NEEDS_REVISION because contested}
  offered: []

a result or an override lifts a block:
  given: {seal: , valve: }
  results:
    seal: [*error, *error, *error, 1]
    valve: [*error, *error, *error, {override: UNTESTED}]
  expect: {seal: VERIFIED, valve: UNTESTED}
  offered: [valve]

# --- Overrides

a node can be blocked, or marked as begun, by hand:
  given: {seal: , valve: }
  results: {seal: {override: BLOCKED}, valve: {override: IN_PROGRESS}}
  expect: {seal: BLOCKED because override, valve: IN_PROGRESS because override}
  offered: [valve]

a goal that is met outranks a block, but not a review or pruning:
  given:
    seal:
    blocked: {is_goal: true, parent_ids: [seal]}
    doubted: {is_goal: true, parent_ids: [seal]}
    dropped: {is_goal: true, parent_ids: [seal]}
  results:
    seal: 1
    blocked: {override: BLOCKED}
    doubted: {override: NEEDS_REVISION}
    dropped: {override: PRUNED}
  expect: {blocked: VERIFIED because met, doubted: NEEDS_REVISION, dropped: PRUNED}
