a result that breaks a constraint misses the target:
  given: &limited
    big:
    wrong:
    fine:
    goal:
      is_goal: true
      parent_ids: [big, wrong, fine]
      edge_type: ALTERNATIVE
      metric: {name: ms, direction: min, target: 100}
      constraints: [kb <= 500, correct >= 1]
  results:
    big: {value: 50, metrics: {kb: 501, correct: 1}}
    wrong: {value: 50, metrics: {kb: 1, correct: 0}}
  expect: {big: EXHAUSTED because fell_short, wrong: EXHAUSTED, goal: UNTESTED}
  holds:
    - beyond(big, goal, kb, _, _)
    - beyond(wrong, goal, correct, _, _)
    - goal_missed(big, goal)

a constraint that was not measured is not assumed:
  given: *limited
  results: {fine: {value: 50, metrics: {kb: 500}}}
  expect: {goal: UNTESTED}
  offered: [big, wrong, fine]
  holds:
    - not_shown(fine, goal, correct)
    - goal_unmeasured(fine, goal)

it can be measured afterwards:
  given: *limited
  results: {fine: [{value: 50, metrics: {kb: 500}}, {metrics: {correct: 1}}]}
  expect: {goal: VERIFIED}
  holds:
    - standing(fine, passed, 0)

noise does not keep a broken constraint in the running:
  given:
    big: {evidence_regime: stochastic}
    goal:
      is_goal: true
      parent_ids: [big]
      metric: {name: ms, direction: min, target: 100}
      constraints: [kb <= 500]
  results: {big: {value: 50, metrics: {kb: 900}}}
  expect: {big: EXHAUSTED because fell_short}
  lacks:
    - goal_in_reach(big, goal)

a ratio waits for the baseline:
  given: &baseline
    base:
    goal:
      is_goal: true
      metric: {name: ms, direction: min, baseline: base}
      constraints: [{name: kb, max_ratio: 2}]
  results:
    base: {value: 200}
    c1: {statement: cache, value: 100, metrics: {kb: 9}}
  expect: {c1: IN_PROGRESS}
  offered: [base]
  holds:
    - not_shown(c1, goal, kb)
    - standing(c1, sampling, 0)

no later measurement makes a failed change good:
  given: *baseline
  results:
    base: {value: 200, metrics: {kb: 9}}
    c1: [{statement: cache, success: 0}, {value: 100, metrics: {kb: 9}}]
  expect: {c1: INVALIDATED because failed}
  holds:
    - rests_on(c1, 2)
    - standing(c1, failed, 0)
