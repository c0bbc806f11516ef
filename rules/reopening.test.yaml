# Answers that are right one by one, and wrong together.

an interaction reopens the questions of its members:
  given: &two_questions
    iron: {exclusion_group: catalyst}
    zinc: {exclusion_group: catalyst}
    tin: {exclusion_group: catalyst}
    water: {exclusion_group: solvent}
    oil: {exclusion_group: solvent}
  results: {iron: 1, water: 1, iron+water: 0, iron+oil: 0.5, water+zinc: 0.5}
  expect: {iron: VERIFIED, water: VERIFIED, tin: UNTESTED}
  offered: [zinc, tin, oil]

so does a combination that falls short of what its members showed alone:
  given: *two_questions
  results: {iron: 1, water: 1, iron+water: 0.5}
  expect: {iron: VERIFIED, water: VERIFIED}
  offered: [zinc, tin, oil]

a reopened question withdraws its deduction:
  given: *two_questions
  results: {iron: 1, water: 0, iron+oil: 0.5}
  expect: {oil: UNTESTED}
  offered: [zinc, tin, oil]

other questions stay answered:
  given:
    <<: *two_questions
    hot: {exclusion_group: temperature}
    cold: {exclusion_group: temperature}
  results: {hot: 1, iron: 1, water: 1, iron+water: 0.5}
  expect: {zinc: UNTESTED, cold: EXHAUSTED}

a combination that has not been tried reopens nothing:
  given: {<<: *two_questions, recipe: {parent_ids: [iron, water]}}
  results: {iron: 1, water: 1}
  offered: [recipe]

a shortfall reopens nothing while a member is unproven:
  given: *two_questions
  results: {iron: 1, iron+water: 0.5}
  expect: {zinc: EXHAUSTED}

a member that only passed inside another combination is unproven:
  given: {<<: *two_questions, stirrer: }
  results: {iron: 1, stirrer+water: 1, iron+water: 0.5}
  expect: {water: VERIFIED, zinc: EXHAUSTED}

a pruned combination reopens nothing:
  given:
    <<: *two_questions
    well:
    water: {exclusion_group: solvent, parent_ids: [well]}
  results: {iron: 1, water: 1, iron+water: 0.5, well: 0}
  expect: {iron+water: PRUNED, zinc: EXHAUSTED}

a shortfall with a claim of its own reopens nothing:
  given:
    <<: *two_questions
    cheaper: {parent_ids: [iron, water], own_claim: true}
  results: {iron: 1, water: 1, cheaper: 0.5}
  expect: {zinc: EXHAUSTED, oil: EXHAUSTED}

another answer that passes alone does not close the question:
  given: *two_questions
  results: {iron: 1, water: 1, iron+water: 0.5, zinc: 1}
  offered: [tin, oil]

a combination that passes closes it:
  given: *two_questions
  results: {iron: 1, water: 1, iron+water: 0.5, water+zinc: 1}
  expect: {zinc: VERIFIED, tin: EXHAUSTED, oil: EXHAUSTED}
  offered: []

it closes only the questions that it uses:
  given: {<<: *two_questions, hot: {exclusion_group: temperature}}
  results: {iron: 1, water: 1, iron+water: 0.5, hot+iron: 1}
  expect: {zinc: EXHAUSTED, oil: UNTESTED}

the question opens again when that combination is pruned:
  given: *two_questions
  results: {iron: 1, water: 1, iron+water: 0.5, water+zinc: 1, zinc: 0}
  offered: [tin, oil]

a rival that only fell short eliminates nothing:
  given: {hash: {exclusion_group: cause}, race: {exclusion_group: cause}}
  results: {hash: 0.7}
  expect: {hash: EXHAUSTED, race: UNTESTED}
  offered: [race]
