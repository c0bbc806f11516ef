# What a node's own results and overrides say about it.
#
# Each case in these files creates the nodes under `given`, records the `results` in order, and
# compares the statuses with `expect`. `offered` is all that may be tested next. `holds` and
# `lacks` name single conclusions of the rules.

a result passes above 0.8, fails at 0 and otherwise falls short:
  given: {good: , borderline: , poor: , broken: , untried: }
  results: {good: 0.81, borderline: 0.8, poor: 0.01, broken: 0}
  expect:
    good: VERIFIED because passed
    borderline: EXHAUSTED because fell_short
    poor: EXHAUSTED because fell_short
    broken: INVALIDATED because failed
    untried: UNTESTED
  offered: [untried]

the bar is a node's own target, or else that of any goal that it feeds:
  given:
    modest: {target_metric: 0.5}
    plain:
    pilot: {is_goal: true, target_metric: 0.6, parent_ids: [modest, plain]}
    launch: {is_goal: true, target_metric: 0.95, parent_ids: [modest, plain]}
  results: {modest: 0.5, plain: 0.9}
  expect: {modest: VERIFIED, plain: VERIFIED, pilot: UNTESTED, launch: UNTESTED}
  holds: ["unreachable(pilot)", "unreachable(launch)"]

a pass and a failure contest each other, and ask for a test as deep:
  given: {seal: , pump: {parent_ids: [seal]}}
  results:
    seal: [{success: 1, depth: 2}, {success: 0, depth: 1}]
  expect: {seal: NEEDS_REVISION because contested, pump: UNTESTED}
  offered: {seal: 2}

the next result decides a contest:
  given: {seal: }
  results: {seal: [1, 0, 0]}
  expect: {seal: INVALIDATED}

the deeper result stands, whichever came first:
  given: {seal: , valve: }
  results:
    seal: [{success: 0, depth: 2}, 1]
    valve: [1, {success: 0, depth: 2}]
  expect: {seal: INVALIDATED, valve: INVALIDATED}

a result on a changed subject replaces the earlier ones:
  given: {seal: , valve: }
  results:
    seal: [{success: 0, depth: 2}, {success: 1, supersedes: true}]
    valve: [{success: 0, context_hash: brass}, {success: 1, context_hash: steel}]
  expect: {seal: VERIFIED, valve: VERIFIED}

a stale pass still stands:
  given: {seal: }
  results: {seal: 1}
  assume: stale(seal)
  expect: {seal: VERIFIED}

# --- Overrides

an override to INVALIDATED prunes and eliminates, but blames nobody:
  given:
    supplier:
    glass: {exclusion_group: vessel, parent_ids: [supplier]}
    steel: {exclusion_group: vessel}
    viewport: {parent_ids: [glass]}
    courier: {parent_ids: [supplier]}
  results:
    supplier: 1
    glass: {override: INVALIDATED, reason: no longer made}
    courier: {override: INVALIDATED}
  expect:
    glass: INVALIDATED because override
    viewport: PRUNED
    steel: VERIFIED
    supplier: VERIFIED

an override to PRUNED cascades:
  given: {seal: , pump: {parent_ids: [seal]}}
  results: {seal: {override: PRUNED}}
  expect: {seal: PRUNED because override, pump: PRUNED because premise_is_dead}

an override to VERIFIED sets a failure aside, retires rivals and frees children:
  given:
    glass: {exclusion_group: vessel}
    steel: {exclusion_group: vessel}
    viewport: {parent_ids: [glass]}
  results:
    glass: [0, {override: VERIFIED}]
  expect: {glass: VERIFIED because override, steel: EXHAUSTED}
  offered: [viewport]

an override to NEEDS_REVISION asks for a test, frees rivals and holds children back:
  given:
    glass: {exclusion_group: vessel}
    steel: {exclusion_group: vessel}
    viewport: {parent_ids: [glass]}
  results:
    glass: [1, {override: NEEDS_REVISION}]
  expect: {glass: NEEDS_REVISION because override, steel: UNTESTED}
  offered: [glass, steel]

an override to EXHAUSTED stops the testing, but rules nothing out:
  given: {glass: {exclusion_group: vessel}, steel: {exclusion_group: vessel}}
  results: {glass: {override: EXHAUSTED}}
  expect: {glass: EXHAUSTED because override, steel: UNTESTED}
  offered: [steel]

an override to UNTESTED forgets the earlier results:
  given: {seal: , pump: {parent_ids: [seal]}}
  results:
    seal: [0, {override: UNTESTED}]
  expect: {seal: UNTESTED, pump: UNTESTED}
  offered: [seal]

an override stands until a newer result on that node:
  given: {seal: , valve: }
  results:
    - {seal: {override: INVALIDATED}, valve: {override: INVALIDATED}}
    - seal: 1
  expect: {seal: VERIFIED because passed, valve: INVALIDATED because override}

an override gives way to another:
  given: {seal: }
  results:
    seal: [{override: INVALIDATED}, {override: VERIFIED}]
  expect: {seal: VERIFIED because override}

a value with no target is measured, and did not fall short:
  given:
    zstd:
    smallest: {is_goal: true, parent_ids: [zstd], metric: {name: bytes, direction: min}}
  results: {zstd: {value: 540}}
  expect: {zstd: EXHAUSTED because measured, smallest: UNTESTED}
