# When the rivals of an answer are no longer worth an experiment.

a confirmed answer retires its unsettled rivals:
  given: &catalysts
    iron: {exclusion_group: catalyst}
    zinc: {exclusion_group: catalyst, evidence_regime: stochastic}
    tin: {exclusion_group: catalyst}
    lead: {exclusion_group: catalyst}
  results: {lead: 0, zinc: 1, iron: 1}
  expect:
    zinc: EXHAUSTED because rival_confirmed
    tin: EXHAUSTED because rival_confirmed
    lead: INVALIDATED
  offered: []

it does so in an open question too:
  given:
    glass: {exclusion_group: vessel, exclusion_closed: false}
    steel: {exclusion_group: vessel}
  results: {glass: 1}
  expect: {steel: EXHAUSTED because rival_confirmed}

two answers that both pass both stand:
  given: *catalysts
  results: {iron: 1, tin: 1}
  expect: {iron: VERIFIED, tin: VERIFIED, lead: EXHAUSTED}

a rival that was reopened by hand is not retired:
  given: *catalysts
  results: {iron: 1, tin: {override: UNTESTED}}
  expect: {tin: UNTESTED, lead: EXHAUSTED}
  offered: [tin]

rivals come back when the answer is pruned:
  given:
    <<: *catalysts
    mine:
    iron: {exclusion_group: catalyst, parent_ids: [mine]}
  results: {iron: 1, mine: 0}
  offered: [zinc, tin, lead]

rivals come back when the answer is blamed:
  given: {<<: *catalysts, scale_up: {parent_ids: [iron]}}
  results: {iron: 1, scale_up: 0}
  expect: {iron: NEEDS_REVISION, tin: UNTESTED}
  offered: [iron, zinc, tin, lead]

rivals stay retired while the answer is a suspect in a combination:
  given: {<<: *catalysts, water: {exclusion_group: solvent}}
  results: {iron: 1, water: 1, iron+water: 0}
  expect: {iron: NEEDS_REVISION, tin: EXHAUSTED because rival_confirmed}

a suspect that is also blamed frees its rivals:
  given: {<<: *catalysts, water: {exclusion_group: solvent}, scale_up: {parent_ids: [iron]}}
  results: {iron: 1, water: 1, iron+water: 0, scale_up: 0}
  offered: [iron, zinc, tin, lead]
