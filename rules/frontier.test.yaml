# What is offered for a test, and how deep that test must be.

a node waits until all its premises are verified:
  given: &pump {seal: , motor: , pump: {parent_ids: [seal, motor]}}
  results: {seal: 1}
  offered: {motor: 0}

then it is offered:
  given: *pump
  results: {seal: 1, motor: 1}
  offered: [pump]

a premise that fell short keeps it waiting:
  given: *pump
  results: {seal: 1, motor: 0.5}
  offered: []

so does a premise under review:
  given: {<<: *pump, tap: {parent_ids: [seal]}}
  results: {seal: 1, motor: 1, tap: 0}
  offered: [seal]

a node with alternatives waits for one of them:
  given: &lamp {mains: , battery: , lamp: {parent_ids: [mains, battery], edge_type: ALTERNATIVE}}
  results: {mains: 0.5}
  offered: [battery]

one verified alternative is enough:
  given: *lamp
  results: {mains: 1}
  offered: [battery, lamp]

a refinement waits while its base is untested, blocked or under review:
  given: &refinements
    pump:
    fan:
    dose: {evidence_regime: stochastic}
    quiet_pump: {parent_ids: [pump], edge_type: REFINEMENT}
    quiet_fan: {parent_ids: [fan], edge_type: REFINEMENT}
    split_dose: {parent_ids: [dose], edge_type: REFINEMENT}
  results: {pump: {override: BLOCKED}, fan: [1, 0]}
  offered: [fan, dose]

it is offered once its base has passed, fallen short or been begun:
  given: *refinements
  results: {pump: 1, fan: 0.5, dose: 1}
  offered: [quiet_pump, quiet_fan, dose, split_dose]

a re-test must be as deep as the deepest failure that blames the node:
  given: {seal: , pump: {parent_ids: [seal]}, tap: {parent_ids: [seal]}}
  results: {seal: 1, pump: {success: 0, depth: 3}, tap: {success: 0, depth: 1}}
  offered: {seal: 3}

a failed combination does not deepen a re-test:
  given: {seal: , motor: , tap: {parent_ids: [seal]}}
  results: {seal: 1, motor+seal: {success: 0, depth: 3}, tap: {success: 0, depth: 1}}
  offered: {seal: 1, motor: 0}

a contested node is not offered once it is convicted:
  given: {glass: {exclusion_group: vessel}, steel: {exclusion_group: vessel}, water: }
  results: {glass: [1, 0], water: 1, glass+water: 0, steel+water: 1}
  expect: {glass: INVALIDATED because convicted}
  offered: []

a first test may be of any depth, whatever failed on top of the node:
  given: *pump
  results: {pump: {success: 0, depth: 3}}
  offered: {seal: 0, motor: 0}

a member is tested alone once, and stays a suspect if it passes:
  given: {seal: , motor: }
  results:
    - {seal: 1, motor: 1, motor+seal: 0}
    - motor: 1
  expect: {motor: NEEDS_REVISION}
  offered: []
  holds:
    - last_resort(seal, 0)
  lacks:
    - last_resort(motor, _)

only members of the failed combination are a last resort:
  given: {seal: , motor: , hose: , tap: {parent_ids: [hose]}}
  results: {seal: 1, hose: 1, motor+seal: 0, tap: 0}
  expect: {hose: NEEDS_REVISION}
  lacks:
    - last_resort(hose, _)

a member that waits for a premise, or cannot be tested alone, is no last resort:
  given:
    mine:
    iron: {exclusion_group: catalyst, parent_ids: [mine]}
    water: {exclusion_group: solvent, testable: false}
    oil: {exclusion_group: solvent}
  results: {iron: 1, oil: 0, iron+water: 0}
  expect: {iron: NEEDS_REVISION, water: NEEDS_REVISION}
  lacks:
    - last_resort(_, _)

a node that cannot be tested alone is not offered:
  given: {seal: {testable: false}, motor: }
  expect: {seal: UNTESTED}
  offered: [motor]

a project rule can withhold a node without changing its status:
  given: {seal: , motor: }
  assume:
    - withhold(seal, on_order)
  expect: {seal: UNTESTED}
  offered: [motor]

a pinned node is preferred, a paused one is withheld, and no status moves:
  given: {seal: , motor: }
  assume:
    - pinned(seal)
    - paused(motor)
  expect: {seal: UNTESTED, motor: UNTESTED}
  offered: [seal]
  holds:
    - prefer(seal, pinned)

a node is offered again for a goal whose metric it has not measured:
  given:
    model:
    fast: {is_goal: true, parent_ids: [model], metric: {name: ms, direction: min, target: 100}}
    right: {is_goal: true, parent_ids: [model], metric: {name: acc, direction: max, target: 0.9}}
  results: {model: {metrics: {ms: 50}, depth: 2}}
  expect: {model: VERIFIED, fast: VERIFIED, right: UNTESTED}
  offered: {model: 2}
