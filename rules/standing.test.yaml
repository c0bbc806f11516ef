# Which result stands. readings.test.yaml explains the format.

the newest result stands:
  given: {worse: , better: , again: }
  results: {worse: [1, 0.5], better: [0.5, 1], again: [1, 1]}
  holds: ["standing(worse, short, 0)", "standing(better, passed, 0)", "rests_on(again, 6)"]

a deeper result wins outright:
  given: {seal: }
  results: {seal: [{success: 1, depth: 1}, {success: 0, depth: 2}]}
  holds: ["standing(seal, failed, 2)"]

opposite results contest each other:
  given: {seal: }
  results: {seal: [{success: 1, depth: 2}, {success: 0, depth: 1}]}
  holds: ["standing(seal, contested, 2)", "rests_on(seal, 1)", "rests_on(seal, 2)"]

a pass does not overturn a deeper miss, even one that has been replaced:
  given: {seal: }
  results: {seal: [{success: 0, depth: 3}, {success: 0.5, depth: 1}, {success: 1, depth: 2}]}
  holds: ["standing(seal, short, 1)"]

a quick repeat keeps the depth that was shown before:
  given: {seal: }
  results: {seal: [{success: 1, depth: 2}, 1]}
  holds: ["standing(seal, passed, 2)"]

an override hides only results that disagree with it:
  given: {agreed: , overruled: }
  results:
    agreed: [{success: 1, depth: 2}, {override: VERIFIED}]
    overruled: [1, {override: INVALIDATED}]
  holds: ["standing(agreed, passed, 2)"]
  lacks: ["standing(overruled, _, _)"]

a goal does not count a value of another metric:
  given:
    model:
    fast: {is_goal: true, parent_ids: [model], metric: {name: ms, direction: min, target: 100}}
    right: {is_goal: true, parent_ids: [model], metric: {name: acc, direction: max, target: 0.9}}
    cheap: {is_goal: true, parent_ids: [model], metric: {name: euros, direction: min}}
  results: {model: {metrics: {ms: 50, euros: 3}}}
  expect: {fast: VERIFIED, right: UNTESTED, cheap: UNTESTED}
  holds: ["goal_unmeasured(model, right)", "goal_ranks(model, cheap)"]

a search for a value is not ended by a bare success:
  given:
    zstd: {exclusion_group: codec}
    small: {is_goal: true, questions: [codec], metric: {name: bytes, direction: min, target: 100}}
  results: {zstd: 1}
  expect: {small: UNTESTED}
  holds: ["goal_unmeasured(zstd, small)"]

a value with no target misses nothing:
  given: {zstd: }
  results: {zstd: {value: 540}}
  holds: ["nothing_missed(zstd)"]
