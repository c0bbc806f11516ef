# Results are numbered from 1, and `assume` stands in for their sources.

a pass waits for its source:
  given: {claim: }
  results: {claim: pass}
  expect: {claim: NEEDS_REVISION because no_source}
  offered: []
  holds:
    - warn(claim, awaits_source)

a source verifies it:
  given: {claim: }
  results: {claim: pass}
  assume:
    - source(1, "run.log", "9f86")
  expect: {claim: VERIFIED}

a refutation needs no source:
  given: {claim: }
  results: {claim: fail}
  expect: {claim: INVALIDATED}

the source of a combination speaks for its members:
  given:
    iron: {exclusion_group: catalyst}
    zinc: {exclusion_group: catalyst}
    water: {exclusion_group: solvent}
    oil: {exclusion_group: solvent}
  results: {iron+water: pass}
  assume:
    - source(1, "run.log", "9f86")
  expect: {iron: VERIFIED, water: VERIFIED}
