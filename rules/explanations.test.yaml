a goal is met once an explanation is likely enough:
  given: &leak
    leak: {exclusion_group: cause}
    spike: {exclusion_group: cause}
    grows: {predicts: {leak: 0.9, spike: 0.1}, repeatable: true}
    sure: {is_goal: true, explains: cause}
    fairly: {is_goal: true, explains: cause, confidence: 0.9}
  results: {grows: {outcome: "yes"}}
  expect: {fairly: VERIFIED, sure: UNTESTED, leak: UNTESTED}

a prior alone meets no goal, and nor does a premise:
  given:
    sound:
    leak: {exclusion_group: cause, prior: 0.99}
    spike: {exclusion_group: cause, prior: 0.01}
    goal: {is_goal: true, explains: cause, parent_ids: [sound]}
  results: {sound: 1}
  expect: {goal: UNTESTED}

results that contradict each other meet no goal:
  given: *leak
  results: {leak: 1, spike: 1, grows: [{outcome: "yes"}, {outcome: "yes"}]}
  expect: {sure: UNTESTED}

a cause of a steady failure meets a goal with diagnose:
  given:
    old: {exclusion_group: rev}
    middle: {exclusion_group: rev}
    new: {exclusion_group: rev}
    goal: {is_goal: true, diagnose: {ordered: [rev]}}
  results: {old: 1, new: 0, middle: 0}
  expect: {goal: VERIFIED}

a likely cause of a flaky failure meets it, and refutes nothing:
  given:
    old: {exclusion_group: rev}
    new: {exclusion_group: rev}
    goal: {is_goal: true, diagnose: {ordered: [rev], flaky: true}}
  results: {old: {runs: 100, failures: 0}, new: {runs: 20, failures: 10}}
  expect: {goal: VERIFIED, old: IN_PROGRESS, new: IN_PROGRESS}
