a change must beat the best by the least gain:
  given: &plain
    base:
    goal:
      is_goal: true
      metric: {name: ms, direction: min, baseline: base, min_gain: 10%, target: 50}
  results:
    base: {value: 200}
    exact: {statement: exact, value: 180}
    small: {statement: small, value: 170}
    worse: {statement: worse, value: 190}
  expect:
    base: VERIFIED because baseline
    exact: VERIFIED because kept
    small: EXHAUSTED because discarded
    worse: EXHAUSTED because discarded
    goal: UNTESTED
  offered: []

a kept change that reaches the target meets the goal:
  given: *plain
  results: {base: {value: 200}, c1: {statement: c1, value: 50}}
  expect: {goal: VERIFIED}

a change waits for the baseline:
  given: *plain
  results: {base: 1, c1: {statement: c1, value: 50}}
  expect: {c1: IN_PROGRESS}
  offered: [base]

when a change loses its lead, its successor is compared with the one before:
  given: *plain
  results:
    - base: {value: 200}
      c1: {statement: c1, value: 100}
      c2: {statement: c2, value: 150}
    - c1: {value: 210}
  expect: {c1: EXHAUSTED, c2: VERIFIED}

so it is when that is rejected, and the successor did not build on it:
  given: *plain
  results:
    - base: {value: 200}
      c1: {statement: c1, value: 100}
      c2: {statement: c2, value: 150, builds_on: base}
      c3: {statement: c3, value: 60}
    - c1: 0
  expect: {c1: INVALIDATED, c2: VERIFIED, c3: PRUNED}

or when its results are set aside:
  given: *plain
  results:
    - base: {value: 200}
      c1: {statement: c1, value: 100}
      c2: {statement: c2, value: 150}
    - c1: {success: 1, supersedes: true}
  expect: {c1: IN_PROGRESS, c2: VERIFIED}

an override keeps or discards by hand:
  given: *plain
  results:
    - base: {value: 200}
      ugly: {statement: ugly, value: 100}
      simpler: {statement: simpler, value: 150}
    - ugly: {override: EXHAUSTED}
    - level: {statement: level, value: 149}
    - level: {override: VERIFIED}
    - next: {statement: next, value: 134.5}
  expect: {ugly: EXHAUSTED, simpler: VERIFIED, level: VERIFIED, next: EXHAUSTED}

a broken constraint rejects, and an unchecked one holds a change back:
  given:
    base:
    goal: {is_goal: true, metric: {name: ms, direction: min, baseline: base}, constraints: kb <= 5}
  results:
    - base: {value: 200}
      big: {statement: big, value: 10, metrics: {kb: 6}}
      c1: {statement: c1, value: 100, metrics: {kb: 5}}
      c2: {statement: c2, value: 150, metrics: {kb: 5}}
    - c1: {value: 100, supersedes: true}
  expect: {big: INVALIDATED because breaks_constraint, c1: IN_PROGRESS, c2: VERIFIED}

with noise, the best is measured next:
  given: &noisy
    base:
    goal: {is_goal: true, evidence_regime: stochastic, metric: {name: ms, direction: min, baseline: base}}
  results:
    base: {value: 200}
    worse: {statement: worse, value: 230}
    c1: {statement: c1, value: 100}
  expect: {worse: EXHAUSTED, c1: IN_PROGRESS}
  offered: [base]

and a change is kept once it is ahead in turn:
  given: *noisy
  results:
    - {base: {value: 200}, c1: {statement: c1, value: 100}}
    - {base: {value: 202}, c1: {value: 101}}
  expect: {c1: VERIFIED}

a change that is open again is passed over:
  given: *noisy
  results:
    - {base: {value: 200}, c1: {statement: c1, value: 100}}
    - {base: {value: 202}, c1: {value: 101}, c2: {statement: c2, value: 150}}
    - c1: {value: 100, supersedes: true}
  holds:
    - reference(c2, base)

a gain that stays unclear is discarded in the end:
  given:
    base:
    goal: {is_goal: true, evidence_regime: stochastic, metric: {name: ms, direction: min, baseline: base, min_gain: 10}}
  results:
    - {base: {value: 200}, c1: {statement: c1, value: 191}}
    - {base: {value: 202}, c1: {value: 193}}
    - {base: {value: 199}, c1: {value: 190}}
    - {base: {value: 202}, c1: {value: 193}}
    - {base: {value: 199}, c1: {value: 190}}
    - {base: {value: 202}, c1: {value: 193}}
    - {base: {value: 199}, c1: {value: 190}}
    - {base: {value: 202}, c1: {value: 193}}
  expect: {c1: EXHAUSTED}
