# What a refutation takes down with it.

a failure prunes all that depends or builds on it, and nothing else:
  given:
    seal:
    pump: {parent_ids: [seal, motor]}
    quiet_pump: {parent_ids: [pump], edge_type: REFINEMENT}
    motor:
  results: {seal: 0}
  expect:
    pump: PRUNED because premise_is_dead
    quiet_pump: PRUNED because base_is_dead
    motor: UNTESTED
  offered: [motor]

a shortfall prunes nothing:
  given: &pump {seal: , pump: {parent_ids: [seal]}}
  results: {seal: 0.5}
  expect: {seal: EXHAUSTED, pump: UNTESTED}

a pass does not save a node from pruning:
  given: *pump
  results: {pump: 1, seal: 0}
  expect: {pump: PRUNED}

nor does an override:
  given: *pump
  results: {seal: 0, pump: {override: VERIFIED}}
  expect: {pump: PRUNED because premise_is_dead}

a pruned node takes results, and revives with them:
  given: *pump
  results:
    - seal: 0
    - pump: 1
    - seal: {success: 1, supersedes: true}
  expect: {seal: VERIFIED, pump: VERIFIED}

one living alternative is enough:
  given: &power {mains: , battery: , lamp: {parent_ids: [mains, battery], edge_type: ALTERNATIVE}}
  results: {mains: 0}
  expect: {lamp: UNTESTED}

a node is pruned when all its alternatives are dead:
  given: *power
  results: {mains: 0, battery: 0}
  expect: {lamp: PRUNED because alternatives_are_dead}

a question with every answer out prunes what depends on any of them:
  given:
    glass: {exclusion_group: vessel}
    steel: {exclusion_group: vessel}
    viewport: {parent_ids: [glass]}
    thicker_glass: {parent_ids: [glass], edge_type: REFINEMENT}
  results: {glass: 0.5, steel: 0}
  expect: {glass: EXHAUSTED, viewport: PRUNED because question_is_dead, thicker_glass: UNTESTED}
  holds:
    - unanswerable(steel)

a question lives while one answer is left:
  given:
    glass: {exclusion_group: vessel}
    steel: {exclusion_group: vessel}
    viewport: {parent_ids: [glass]}
  results: {glass: 0.5}
  expect: {viewport: UNTESTED}

an open question never dies:
  given:
    glass: {exclusion_group: vessel}
    steel: {exclusion_group: vessel, exclusion_closed: false}
    viewport: {parent_ids: [glass]}
  results: {glass: 0.5, steel: 0}
  expect: {viewport: UNTESTED}

nor does a question with a single answer:
  given: {glass: {exclusion_group: vessel}, viewport: {parent_ids: [glass]}}
  results: {glass: 0.5}
  expect: {viewport: UNTESTED}

one dead question can kill the next:
  given:
    glass: {exclusion_group: vessel}
    steel: {exclusion_group: vessel}
    cork: {exclusion_group: lid, parent_ids: [glass]}
    weld: {exclusion_group: lid}
    pressurise: {parent_ids: [weld]}
  results: {glass: 0.5, steel: 0.5, weld: 0.5}
  expect: {cork: PRUNED, pressurise: PRUNED because question_is_dead}

an answer is not pruned on the strength of its own pruning:
  given:
    glass: {exclusion_group: vessel}
    lined_glass: {exclusion_group: vessel, parent_ids: [glass]}
  results: {glass: 0.5}
  expect: {lined_glass: UNTESTED}

values with no target rule no answer out:
  given:
    zstd: {exclusion_group: codec}
    gzip: {exclusion_group: codec}
    archive: {parent_ids: [zstd]}
  results: {zstd: {value: 540}, gzip: {value: 610}}
  expect: {archive: UNTESTED}

a value that misses one goal leaves the answer to the others:
  given:
    zstd: {exclusion_group: codec}
    gzip: {exclusion_group: codec}
    small: {is_goal: true, questions: [codec], metric: {name: bytes, direction: min, target: 100}}
    quick: {is_goal: true, questions: [codec], metric: {name: ms, direction: min}}
  results: {zstd: {metrics: {bytes: 540, ms: 4}}, gzip: {metrics: {bytes: 610, ms: 9}}}
  expect: {zstd: EXHAUSTED because fell_short, quick: UNTESTED}

an answer is not out of a goal that has yet to measure it:
  given:
    zstd: {exclusion_group: codec}
    gzip: {exclusion_group: codec}
    small: {is_goal: true, questions: [codec], metric: {name: bytes, direction: min, target: 100}}
    quick: {is_goal: true, questions: [codec], metric: {name: ms, direction: min, target: 5}}
  results: {zstd: {metrics: {bytes: 540}}, gzip: {metrics: {bytes: 610}}}
  expect: {quick: UNTESTED}

a value of an answer alone says nothing of its combinations:
  given:
    zstd: {exclusion_group: codec}
    gzip: {exclusion_group: codec}
    delta: {exclusion_group: filter}
    small: {is_goal: true, questions: [codec], metric: {name: bytes, direction: min, target: 100}}
    both: {is_goal: true, questions: [codec, filter]}
  results: {zstd: {value: 540}, gzip: {value: 610}}
  expect: {both: UNTESTED}

misses that may be noise leave a searched question alive:
  given:
    a: {exclusion_group: q}
    b: {exclusion_group: q}
    goal:
      is_goal: true
      questions: [q]
      evidence_regime: stochastic
      metric: {name: ms, direction: min, target: 100}
  results: {a: {value: 101}, b: {value: 102}}
  expect: {goal: UNTESTED}
