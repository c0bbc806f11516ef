# Which premises a failure puts under review, and what gets them out of it.

a failure blames its confirmed premise, one step up only:
  given: &chain
    rubber:
    seal: {parent_ids: [rubber]}
    pump: {parent_ids: [seal]}
  results: {rubber: 1, seal: 1, pump: {success: 0, depth: 2}}
  expect: {rubber: VERIFIED, seal: NEEDS_REVISION because blamed}
  offered: {seal: 2}

blame moves up when the premise fails in turn:
  given: *chain
  results:
    - {rubber: 1, seal: 1, pump: {success: 0, depth: 2}}
    - seal: {success: 0, depth: 2}
  expect: {rubber: NEEDS_REVISION, seal: INVALIDATED}

a premise that was never believed is not put under review:
  given: *chain
  results: {pump: 0}
  expect: {seal: UNTESTED}

a shortfall blames nobody:
  given: *chain
  results: {seal: 1, pump: 0.3}
  expect: {seal: VERIFIED}

alternatives and bases are not blamed:
  given:
    mains:
    lamp: {parent_ids: [mains], edge_type: ALTERNATIVE}
    three_phase: {parent_ids: [mains], edge_type: REFINEMENT}
  results: {mains: 1, lamp: 0, three_phase: 0}
  expect: {mains: VERIFIED}

a dead premise takes all the blame:
  given: {seal: , motor: , pump: {parent_ids: [seal, motor]}}
  results: {motor: 1, pump: 0, seal: 0}
  expect: {motor: VERIFIED}
  lacks:
    - unresolved(pump)

a wrong answer blames nobody while its question lives:
  given: &question
    furnace:
    glass: {exclusion_group: vessel, parent_ids: [furnace]}
    steel: {exclusion_group: vessel, parent_ids: [furnace]}
  results: {furnace: 1, glass: 0}
  expect: {furnace: VERIFIED}

when every answer fails, their premise is blamed:
  given: *question
  results: {furnace: 1, glass: 0, steel: 0}
  expect: {furnace: NEEDS_REVISION because blamed}

a premise that worked elsewhere is spared:
  given:
    seal:
    motor:
    pump: {parent_ids: [seal, motor]}
    fan: {parent_ids: [motor]}
  results: {seal: 1, motor: 1, fan: 1, pump: 0}
  expect: {seal: NEEDS_REVISION, motor: VERIFIED}

a premise that passed as deep as the failure is spared:
  given: *chain
  results: {seal: {success: 1, depth: 1}, pump: {success: 0, depth: 1}}
  expect: {seal: VERIFIED}

a failure of no stated depth blames even a premise that passed deeply:
  given: *chain
  results: {seal: {success: 1, depth: 3}, pump: 0}
  expect: {seal: NEEDS_REVISION}

passing again after the failure ends the review:
  given: *chain
  results: [seal: 1, pump: 0, seal: 1]
  expect: {seal: VERIFIED}

a re-test less demanding than the failure does not:
  given: *chain
  results:
    - {seal: 1, pump: {success: 0, depth: 2}}
    - seal: {success: 1, depth: 1}
  expect: {seal: NEEDS_REVISION}

a deduced premise is blamed like any other:
  given:
    glass: {exclusion_group: vessel}
    steel: {exclusion_group: vessel}
    weld: {parent_ids: [steel]}
  results: {glass: 0, weld: 0}
  expect: {steel: NEEDS_REVISION because blamed}
  offered: [steel]

an override shields a premise from blame:
  given: *chain
  results: {seal: {override: VERIFIED}, pump: 0}
  expect: {seal: VERIFIED because override}

# --- Combinations

the members of a failed combination wait for swaps, and are tested alone as a last resort:
  given: &two_questions
    iron: {exclusion_group: catalyst}
    zinc: {exclusion_group: catalyst}
    water: {exclusion_group: solvent}
    oil: {exclusion_group: solvent}
  results: {iron: 1, water: 1, iron+water: {success: 0, depth: 2}}
  expect: {iron: NEEDS_REVISION because suspected, water: NEEDS_REVISION because suspected}
  offered: []
  holds:
    - last_resort(iron, 2)
    - last_resort(water, 2)

a member that was never believed is a suspect, but not under review:
  given: *two_questions
  results: {iron+water: 0}
  expect: {iron: UNTESTED}
  holds:
    - suspect(iron+water, iron)
  lacks:
    - last_resort(_, _)

passing alone again says nothing about a combination:
  given: *two_questions
  results: [iron: 1, iron+water: 0, iron: 1]
  expect: {iron: NEEDS_REVISION because suspected}

a member that passed alone as deep is spared, yet remains a suspect:
  given: *two_questions
  results: {iron: {success: 1, depth: 2}, water: 1, iron+water: {success: 0, depth: 2}}
  expect: {iron: VERIFIED, water: NEEDS_REVISION}
  holds:
    - suspect(iron+water, iron)
  lacks:
    - interaction(_)

members that each work elsewhere make the conflict an interaction:
  given: *two_questions
  results: {iron: 1, water: 1, iron+water: 0, iron+oil: 0.5, water+zinc: 0.5}
  expect: {iron: VERIFIED, water: VERIFIED}
  holds:
    - interaction(iron+water)
  lacks:
    - unresolved(_)

it is no interaction when a member is dead:
  given: *two_questions
  results: {iron+water: 0, iron+oil: 0.5, water+zinc: 0.5, iron: 0}
  lacks:
    - interaction(_)

nor when the failure has a claim of its own:
  given:
    <<: *two_questions
    cheaper: {parent_ids: [iron, water], own_claim: true}
  results: {cheaper: 0, iron+oil: 0.5, water+zinc: 0.5}
  lacks:
    - interaction(_)
