# What is believed without a pass of its own.

the last answer is deduced when the others failed:
  given: &catalysts
    iron: {exclusion_group: catalyst}
    zinc: {exclusion_group: catalyst}
    tin: {exclusion_group: catalyst}
  results: {iron: 0, zinc: 0}
  expect: {tin: VERIFIED because last_answer_standing}
  offered: []

nothing is deduced while two answers are left:
  given: *catalysts
  results: {iron: 0}
  expect: {zinc: UNTESTED, tin: UNTESTED}

a pruned rival counts as ruled out:
  given:
    furnace:
    glass: {exclusion_group: vessel, parent_ids: [furnace]}
    steel: {exclusion_group: vessel}
  results: {furnace: 0}
  expect: {steel: VERIFIED because last_answer_standing}

an open question deduces nothing:
  given:
    glass: {exclusion_group: vessel, exclusion_closed: false}
    steel: {exclusion_group: vessel}
  results: {glass: 0}
  expect: {steel: UNTESTED}

an only answer is not deduced:
  given: {glass: {exclusion_group: vessel}}
  expect: {glass: UNTESTED}

an answer that is being measured is left to its own results:
  given:
    glass: {exclusion_group: vessel}
    steel: {exclusion_group: vessel, evidence_regime: stochastic}
  results: {glass: 0, steel: 1}
  expect: {steel: IN_PROGRESS}

an answer that was reopened by hand is not deduced:
  given: *catalysts
  results: {iron: 0, zinc: 0, tin: {override: UNTESTED}}
  expect: {tin: UNTESTED}
  offered: [tin]

a combination that passes confirms its unmeasured answers:
  given: &two_questions
    <<: *catalysts
    water: {exclusion_group: solvent}
    oil: {exclusion_group: solvent}
  results: {iron+water: 1}
  expect:
    iron: VERIFIED because passed_in_combination
    water: VERIFIED because passed_in_combination

it does not overrule what an answer showed alone:
  given: *two_questions
  results: {iron: 0.5, iron+water: 1}
  expect: {iron: EXHAUSTED, water: VERIFIED}

it confirms only answers:
  given: {<<: *two_questions, stirrer: }
  results: {iron+stirrer+water: 1}
  expect: {iron: VERIFIED, stirrer: UNTESTED}

a pruned combination confirms nothing:
  given: *two_questions
  results: {iron+water: 1, iron: 0}
  expect: {iron+water: PRUNED, water: UNTESTED}

a pass with a claim of its own confirms no premise:
  given:
    <<: *two_questions
    cheaper: {parent_ids: [iron, water], own_claim: true}
  results: {cheaper: 1}
  expect: {iron: UNTESTED, water: UNTESTED}

a refinement that passes confirms a base that has samples:
  given: &refinement
    dose: {evidence_regime: stochastic}
    split_dose: {parent_ids: [dose], edge_type: REFINEMENT}
  results: {dose: 1, split_dose: 1}
  expect: {dose: VERIFIED because refinement_passed}

it does not confirm a base that has none:
  given: *refinement
  results: {dose: {override: IN_PROGRESS}, split_dose: 1}
  expect: {dose: IN_PROGRESS}

a refinement that falls short confirms nothing:
  given: *refinement
  results: {dose: 1, split_dose: 0.5}
  expect: {dose: IN_PROGRESS}
