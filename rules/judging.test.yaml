# How one result is judged. readings.test.yaml explains the format.

each goal judges by its own metric, and a node passes if it reaches any:
  given: &two_goals
    model:
    fast: {is_goal: true, parent_ids: [model], metric: {name: ms, direction: min, target: 100}}
    right: {is_goal: true, parent_ids: [model], metric: {name: acc, direction: max, target: 0.9}}
  results: {model: {metrics: {ms: 50, acc: 0.1}}}
  expect: {model: VERIFIED, fast: VERIFIED, right: UNTESTED}
  holds: ["standing(model, passed, 0)", "goal_missed(model, right)"]

a target is reached by meeting it exactly:
  given: *two_goals
  results: {model: {metrics: {ms: 100.5, acc: 0.9}}}
  expect: {model: VERIFIED, fast: UNTESTED, right: VERIFIED}
  holds: ["standing(model, passed, 0)", "goal_missed(model, fast)"]

a value that misses every target falls short, and never fails:
  given: *two_goals
  results: {model: {metrics: {ms: 900, acc: 0}}}
  expect: {model: EXHAUSTED because fell_short}
  holds: ["standing(model, short, 0)"]
  lacks: ["nothing_missed(model)"]

measuring a second metric does not undo the first:
  given: *two_goals
  results: {model: [{metrics: {ms: 50}}, {metrics: {acc: 0.95}}]}
  expect: {fast: VERIFIED, right: VERIFIED}
  lacks: ["goal_unmeasured(model, _)"]

a value outranks a success beside it, unless that is 0:
  given:
    slow:
    crashed:
    fast:
      {is_goal: true, parent_ids: [slow, crashed], metric: {name: ms, direction: min, target: 100}}
  results: {slow: {success: 1, value: 900}, crashed: {success: 0, value: 5}}
  holds: ["standing(slow, short, 0)", "standing(crashed, failed, 0)"]

a stated bar replaces the default one:
  given:
    plain:
    strict: {target_metric: 0.95}
    modest: {target_metric: 0.5}
    wired:
    launch: {is_goal: true, target_metric: 0.95, parent_ids: [wired]}
    enough:
    pilot: {is_goal: true, target_metric: 0.6, parent_ids: [enough]}
  results: {plain: 0.9, strict: 0.9, modest: 0.5, wired: 0.9, enough: 0.6}
  holds:
    - standing(plain, passed, 0)
    - standing(strict, short, 0)
    - standing(modest, passed, 0)
    - standing(wired, short, 0)
    - standing(enough, passed, 0)

a node's own bar does not keep it from passing by a goal's metric:
  given:
    model: {target_metric: 0.9}
    fast: {is_goal: true, parent_ids: [model], metric: {name: ms, direction: min, target: 100}}
  results: {model: {value: 50}}
  holds: ["standing(model, passed, 0)"]

a low success falls short, even with a value beside it:
  given: {plain: , strict: {target_metric: 0.95}}
  results: {plain: {success: 0.5, value: 3}, strict: {success: 0.9, value: 3}}
  expect: {plain: EXHAUSTED because fell_short, strict: EXHAUSTED because fell_short}
  lacks: ["nothing_missed(_)"]

a protocol passes and fails by its own criteria, in either direction:
  given: {high: , low: , too_high: , too_low: , between: }
  assume:
    - sample(high, 1)
    - criteria(high, 1, "9", "8", "2")
    - sample(too_low, 2)
    - criteria(too_low, 2, "1", "8", "2")
    - sample(low, 3)
    - criteria(low, 3, "1", "2", "8")
    - sample(too_high, 4)
    - criteria(too_high, 4, "9", "2", "8")
    - sample(between, 5)
    - criteria(between, 5, "5", "8", "2")
    - has_value(between, 5)
    - rests_on(between, 5)
    - below("2", "8")
    - at_most("8", "9")
    - at_most("1", "2")
  holds:
    - reads(high, 1, passed)
    - reads(too_low, 2, failed)
    - reads(low, 3, passed)
    - reads(too_high, 4, failed)
    - reads(between, 5, short)
  lacks: ["nothing_missed(between)"]

lenient criteria do not pass what a goal or a bar does not:
  given:
    slow:
    quick:
    fast: {is_goal: true, parent_ids: [slow, quick], metric: {name: ms, direction: min, target: 100}}
    strict: {target_metric: 0.95}
  results: {slow: {value: 150}, quick: {value: 50}, strict: 0.9}
  assume:
    - criteria(slow, 1, "150", "200", "300")
    - criteria(quick, 2, "50", "200", "300")
    - criteria(strict, 3, "50", "200", "300")
    - below("200", "300")
    - at_most("150", "200")
    - at_most("50", "200")
  holds: ["reads(slow, 1, short)", "reads(quick, 2, passed)", "reads(strict, 3, short)"]
