# Which premise is at fault when something that rests on several of them fails.
# A result on `iron+water` is one on the combination of those two.

two answers make a combination, unless the child has a claim of its own:
  given:
    iron: {exclusion_group: catalyst}
    water: {exclusion_group: solvent}
    stirrer:
    recipe: {parent_ids: [iron, water]}
    cheaper: {parent_ids: [iron, water], own_claim: true}
    stirred: {parent_ids: [iron, stirrer]}
    product: {is_goal: true, parent_ids: [iron, water]}
  holds:
    - combination(recipe)
  lacks:
    - combination(cheaper)
    - combination(stirred)
    - combination(product)

a failure on two premises is a conflict, and both are suspects:
  given: {seal: , motor: , pump: {parent_ids: [seal, motor]}}
  results: {pump: {success: 0, depth: 2}}
  holds:
    - conflict(pump, 2)
    - suspect(pump, seal)
    - suspect(pump, motor)
    - unresolved(pump)

a failure on one premise is no conflict:
  given: {seal: , pump: {parent_ids: [seal]}}
  results: {pump: 0}
  lacks:
    - conflict(_, _)
    - suspect(_, _)

a premise is cleared by another child that worked, even a pruned one:
  given:
    seal:
    motor:
    belt:
    pump: {parent_ids: [seal, motor]}
    fan: {parent_ids: [motor, belt]}
  results: {pump: 0, fan: 1, belt: 0}
  expect: {fan: PRUNED}
  holds:
    - suspect(pump, seal)
  lacks:
    - suspect(pump, motor)

a swap that passes convicts the member that it left out:
  given: &two_questions
    iron: {exclusion_group: catalyst}
    zinc: {exclusion_group: catalyst}
    tin: {exclusion_group: catalyst}
    water: {exclusion_group: solvent}
    oil: {exclusion_group: solvent}
  results: {iron: 1, water: 1, iron+water: 0, water+zinc: 1}
  expect: {iron: INVALIDATED because convicted, water: VERIFIED, zinc: VERIFIED}
  holds:
    - culprit(iron+water, iron)
  lacks:
    - unresolved(_)

a swap that falls short convicts too:
  given: *two_questions
  results: {iron+water: 0, water+zinc: 0.4}
  expect: {iron: INVALIDATED because convicted}

the order of the failure and the swap does not matter:
  given: *two_questions
  results: {water+zinc: 1, iron+water: 0, iron: 1}
  expect: {iron: INVALIDATED because convicted}

a swap less demanding than the failure shows nothing:
  given: *two_questions
  results:
    iron: 1
    water: 1
    iron+water: {success: 0, depth: 2}
    water+zinc: {success: 1, depth: 1}
  expect: {iron: NEEDS_REVISION, water: NEEDS_REVISION}
  holds:
    - suspect(iron+water, water)

a conviction is withdrawn when the member works elsewhere:
  given: *two_questions
  results: {iron+water: 0, water+zinc: 1, iron+oil: 1}
  expect: {iron: VERIFIED, iron+oil: VERIFIED}
  lacks:
    - culprit(_, _)

nobody is convicted when a member failed on its own:
  given: *two_questions
  results: {iron+water: 0, water+zinc: 1, water: 0}
  expect: {iron: UNTESTED, water: INVALIDATED because failed}

an override shields a member from conviction:
  given: *two_questions
  results: {iron: {override: VERIFIED}, iron+water: 0, water+zinc: 1}
  expect: {iron: VERIFIED because override}

the other members must have worked together, or the last suspect may be a bystander:
  given: &three_questions
    <<: *two_questions
    hot: {exclusion_group: temperature}
    cold: {exclusion_group: temperature}
  results: {hot+iron+water: 0, cold+iron+oil: 0.5, cold+water+zinc: 0.5}
  expect: {hot: UNTESTED}
  holds:
    - suspect(hot+iron+water, hot)

they must have worked together as deeply as the failure:
  given: *three_questions
  results:
    hot+iron+water: {success: 0, depth: 2}
    cold+iron+oil: {success: 0.5, depth: 2}
    cold+water+zinc: {success: 0.5, depth: 2}
    cold+iron+water: {success: 0.5, depth: 1}
  expect: {hot: UNTESTED}

leaving a member out convicts it as a swap would:
  given: *three_questions
  results: {hot+iron+water: 0, iron+water: 1}
  expect: {hot: INVALIDATED because convicted}

a result on several nodes is a combination, even if they answer no question:
  given: {seal: , motor: , belt: }
  results: {motor+seal: 0, belt+motor: 1}
  expect: {seal: INVALIDATED because convicted}

a failure with a claim of its own convicts nobody:
  given:
    <<: *two_questions
    cheaper: {parent_ids: [iron, water], own_claim: true}
  results: {iron: 1, cheaper: 0, water+zinc: 1}
  expect: {iron: NEEDS_REVISION because blamed}

a success with a claim of its own clears a member, but convicts nobody:
  given:
    <<: *two_questions
    cheaper: {parent_ids: [zinc, water], own_claim: true}
  results: {iron: 1, water: 1, iron+water: 0, cheaper: 1}
  expect: {iron: NEEDS_REVISION because suspected, water: VERIFIED}

one swap does not convict a setting:
  given: &settings
    maria: {exclusion_group: db, testable: false}
    pg: {exclusion_group: db, testable: false}
    gradle: {exclusion_group: build, testable: false}
    maven: {exclusion_group: build, testable: false}
    alpine: {exclusion_group: image, testable: false}
    debian: {exclusion_group: image, testable: false}
  results: {maria+gradle: 0, pg+gradle: 1, pg+maven: 1}
  lacks: ["culprit(_, maria)"]

a setting is convicted once it fails in other company:
  given: *settings
  results: {maria+gradle: 0, pg+gradle: 1, pg+maven: 1, maria+maven: 0}
  expect: {maria: INVALIDATED because convicted}

two failures that share another member convict no setting:
  given: *settings
  results:
    maria+gradle+alpine: 0
    pg+gradle+alpine: 1
    pg+gradle+debian: 1
    maria+gradle+debian: 0
  lacks: ["culprit(_, maria)"]
