# The verdict of a noisy node. readings.test.yaml explains the format.

a noisy value passes once it clears the target by more than the noise:
  given:
    clear: &noisy {evidence_regime: stochastic}
    close: *noisy
    few: *noisy
    slow: *noisy
    crashing: *noisy
    fast:
      is_goal: true
      parent_ids: [clear, close, few, slow, crashing]
      edge_type: ALTERNATIVE
      metric: {name: ms, direction: min, target: 100}
  results:
    clear: [{samples: [50, 52], depth: 2}, {value: 51, depth: 1}]
    close: {samples: [90, 108, 96]}
    few: {samples: [50, 50]}
    slow: {samples: [120, 130]}
    crashing: [{samples: [50, 52, 51]}, 0]
  holds:
    - standing(clear, passed, 1)
    - standing(close, sampling, 0)
    - goal_unmeasured(close, fast)
    - standing(few, sampling, 0)
    - standing(slow, short, 0)
    - goal_missed(slow, fast)
    - standing(crashing, short, 0)
  lacks: ["nothing_missed(crashing)"]

a value that stays too close to its target falls short in the end:
  given:
    clear: *noisy
    close: *noisy
    rich: {is_goal: true, parent_ids: [clear, close], metric: {name: gain, direction: max, target: 5}}
  results:
    clear: {samples: [9, 9.1, 9.2]}
    close:
      - &scattered {samples: [2, 9, 3, 8, 2, 8, 1, 9, 4, 5]}
      - *scattered
      - *scattered
      - *scattered
      - *scattered
  holds: ["standing(clear, passed, 0)", "standing(close, short, 0)", "goal_missed(close, rich)"]
  lacks: ["nothing_missed(close)"]

a noisy miss rules nothing out until it is larger than the noise:
  given:
    once: *noisy
    slow: *noisy
    poor: *noisy
    quick: {is_goal: true, parent_ids: [once], metric: &ms {name: ms, direction: min, target: 100}}
    snappy: {is_goal: true, parent_ids: [slow], metric: *ms}
    rich: {is_goal: true, parent_ids: [poor], metric: {name: gain, direction: max, target: 5}}
  results: {once: {value: 101}, slow: {samples: [150, 151, 152]}, poor: {samples: [1, 1.1, 1.2]}}
  expect: {once: EXHAUSTED, slow: EXHAUSTED, poor: EXHAUSTED}
  holds: ["retire(once, maybe_short)", "unreachable(snappy)", "unreachable(rich)"]
  lacks: ["retire(once, fell_short)", "unreachable(quick)"]
  offered: [once]

the mean of a noisy node can pass by a protocol alone:
  given: {assay: *noisy}
  results: {assay: {value: 9}}
  assume: ['criteria(assay, mean, "9", "8", "2")', 'below("2", "8")', 'at_most("8", "9")']
  holds: ["standing(assay, passed, 0)"]

a rate settles once the posterior is sure, at the depth from which the samples agree:
  given: {good: *noisy, bad: *noisy, middling: *noisy, mixed: *noisy, lucky: *noisy, young: *noisy}
  results:
    good: [&ones {samples: [1, 1, 1, 1, 1, 1, 1, 1, 1, 1]}, *ones, {success: 1, depth: 2}]
    bad: [&zeros {samples: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}, *zeros, {success: 0, depth: 2}]
    middling: [&halves {samples: [1, 1, 1, 1, 1, 0, 0, 0, 0, 0]}, *halves, {success: 0.5, depth: 2}]
    mixed: [*halves, *halves, {success: 0, depth: 2}]
    lucky: [*halves, *halves, {success: 1, depth: 2}]
    young: *ones
  holds:
    - standing(good, passed, 2)
    - standing(bad, failed, 2)
    - standing(middling, short, 2)
    - standing(mixed, short, 0)
    - standing(lucky, short, 0)
    - standing(young, sampling, 0)
  lacks: ["settled_by_limit(_)"]

a rate that is sure at the sample limit was not settled by the limit:
  given: {good: *noisy, bad: *noisy, middling: *noisy}
  results:
    good: [*ones, *ones, *ones, *ones, *ones]
    bad: [*zeros, *zeros, *zeros, *zeros, *zeros]
    middling: [*halves, *halves, *halves, *halves, *halves]
  lacks: ["settled_by_limit(_)"]

at the sample limit an unsure rate goes by its estimate:
  given:
    good: *noisy
    bad: *noisy
    middling: *noisy
    launch: {is_goal: true, parent_ids: [good], target_metric: 0.88}
    pilot: {is_goal: true, parent_ids: [good], target_metric: 0.8}
  results:
    good: [*ones, *ones, *ones, *ones, {samples: [1, 1, 1, 0, 0, 0, 0, 0, 0, 0]}]
    bad: [*zeros, *zeros, *zeros, *zeros, {samples: [1, 1, 1, 1, 1, 1, 1, 1, 0, 0]}]
    middling: [*ones, *ones, *ones, *zeros, {samples: [1, 1, 1, 1, 1, 1, 1, 1, 1, 0]}]
  expect: {pilot: VERIFIED, launch: UNTESTED}
  holds:
    - standing(good, passed, 0)
    - goal_missed(good, launch)
    - standing(bad, failed, 0)
    - standing(middling, short, 0)
    - settled_by_limit(good)

a perfect record meets a bar of 1 at the sample limit, and one failure does not:
  given:
    steady: &strict {evidence_regime: stochastic, target_metric: 1}
    flaky: *strict
  results:
    steady: [*ones, *ones, *ones, *ones, *ones]
    flaky: [*ones, *ones, *ones, *ones, *ones, 0]
  holds: ["standing(steady, passed, 0)", "standing(flaky, short, 0)"]

a rate that meets one goal is sampled on for a stricter one:
  given:
    good: *noisy
    fair: *noisy
    pilot: {is_goal: true, parent_ids: [good, fair], target_metric: 0.25}
    launch: {is_goal: true, parent_ids: [good, fair], target_metric: 0.95}
  results: {good: *ones, fair: [*halves, *halves]}
  expect: {pilot: VERIFIED, launch: UNTESTED}
  holds: ["goal_unmeasured(good, launch)", "goal_missed(fair, launch)"]
  offered: [good]

the runs of a flaky diagnosis settle nothing:
  given:
    old: {exclusion_group: rev}
    new: {exclusion_group: rev}
    goal: {is_goal: true, diagnose: {ordered: [rev], flaky: true}}
  results: {new: [0, 1]}
  expect: {new: IN_PROGRESS, old: UNTESTED}
  holds: ["standing(new, sampling, 0)"]

a miss is final only when it is beyond the noise:
  given:
    near: {evidence_regime: stochastic}
    slow: {evidence_regime: stochastic}
    poor: {evidence_regime: stochastic}
    fast: {is_goal: true, parent_ids: [near], metric: {name: ms, direction: min, target: 100}}
    faster: {is_goal: true, parent_ids: [slow], metric: {name: ms, direction: min, target: 100}}
    good: {is_goal: true, parent_ids: [poor], metric: {name: acc, direction: max, target: 100}}
  results:
    near: {samples: [95, 108, 101]}
    slow: {samples: [200, 201, 202]}
    poor: {samples: [50, 51, 52]}
  holds:
    - goal_in_reach(near, fast)
    - goal_unmeasured(near, fast)
  lacks:
    - goal_in_reach(slow, _)
    - goal_in_reach(poor, _)
    - unreachable(fast)
