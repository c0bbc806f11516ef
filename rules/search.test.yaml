a combination that passes deep enough meets the goal:
  given: &search
    iron: {exclusion_group: catalyst}
    zinc: {exclusion_group: catalyst}
    water: {exclusion_group: solvent}
    oil: {exclusion_group: solvent}
    yield: {is_goal: true, questions: [catalyst, solvent], min_depth: 2}
  results: {iron+water: {success: 1, depth: 2}}
  expect: {yield: VERIFIED because met}

a shallow pass does not:
  given: *search
  results: {iron+water: {success: 1, depth: 1}}
  expect: {iron+water: VERIFIED, yield: UNTESTED}

answers that pass alone do not:
  given: *search
  results: {iron: {success: 1, depth: 2}, water: {success: 1, depth: 2}}
  expect: {yield: UNTESTED}

failed combinations never prune a search:
  given: *search
  results: {iron+water: 0, oil+zinc: 0}
  expect: {yield: UNTESTED}

a question with no answer left does:
  given: *search
  results: {iron: 0, zinc: 0}
  expect: {yield: PRUNED because search_is_hopeless}

a retired answer stays in the search, and a dead one does not:
  given: *search
  results: {iron: 1, water: 0}
  expect: {zinc: EXHAUSTED}
  holds:
    - usable(zinc)
  lacks:
    - usable(water)

a search goal also needs what it depends on:
  given: &with_premise
    <<: *search
    permit:
    yield: {is_goal: true, questions: [catalyst, solvent], parent_ids: [permit]}
  results: {iron+water: 1}
  expect: {yield: UNTESTED}

what it depends on is not enough:
  given: *with_premise
  results: {permit: 1}
  expect: {yield: UNTESTED}

a raw value passes or falls short, and never fails:
  given:
    <<: *search
    yield: {is_goal: true, questions: [catalyst, solvent], metric: {name: ms, direction: min, target: 5}}
  results: {iron+water: {value: 40}, oil+zinc: {value: 0}}
  expect: {iron+water: EXHAUSTED, oil+zinc: VERIFIED, yield: VERIFIED}

a convicted answer may be tried in other company:
  given: *search
  results: {iron+water: 0, water+zinc: 0.5}
  expect: {iron: INVALIDATED because convicted}
  holds:
    - usable(iron)

answers that only fell short alone may still pass together:
  given: *search
  results: {iron: 0.5, zinc: 0.5, iron+water: {success: 1, depth: 2}}
  expect: {yield: VERIFIED}

a search does without a question that only some answers ask:
  given:
    iron: {exclusion_group: catalyst}
    zinc: {exclusion_group: catalyst}
    water: {exclusion_group: solvent}
    oil: {exclusion_group: solvent}
    yield: {is_goal: true, questions: [catalyst, solvent], when: {solvent: iron}}
  results: {water: 0, oil: 0}
  expect: {yield: UNTESTED}

premises do not meet a search of ranges:
  given:
    rig:
    yield: {is_goal: true, parent_ids: [rig], ranges: {heat: {min: 20, max: 90}}}
  results: {rig: 1}
  expect: {yield: UNTESTED}

a trial that fails blames none of its answers:
  given:
    iron: {exclusion_group: catalyst}
    water: {exclusion_group: solvent}
    yield: {is_goal: true, questions: [catalyst, solvent], ranges: {heat: {min: 20, max: 90}}}
  results:
    iron: 1
    water: 1
    too hot: {config: {catalyst: iron, solvent: water, heat: 90}, success: 0}
  expect: {iron: VERIFIED, water: VERIFIED, heat=90.0+iron+water: INVALIDATED}
  lacks: ['conflict(_, _)']

only its search hands out a trial:
  given:
    yield: {is_goal: true, ranges: {heat: {min: 20, max: 90}}}
  results:
    no power: {config: {heat: 50}, evidence_kind: infra}
  expect: {heat=50.0: UNTESTED}
  offered: []
