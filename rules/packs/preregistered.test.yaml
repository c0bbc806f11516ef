# Results are numbered from 1, and `assume` stands in for their protocols and runs.

a protocol and an attested run verify it:
  given: {claim: }
  results: {claim: pass}
  assume:
    - protocol(1, "5d41")
    - attested(1, "7c21")
  expect: {claim: VERIFIED}

a pass that is only reported is held back:
  given: {claim: }
  results: {claim: pass}
  assume:
    - protocol(1, "5d41")
  expect: {claim: NEEDS_REVISION because not_preregistered}
  offered: []
  holds:
    - warn(claim, not_preregistered)

a run with no protocol is not enough:
  given: {claim: }
  results: {claim: pass}
  assume:
    - attested(1, "7c21")
  expect: {claim: NEEDS_REVISION}

a protocol that came after the run does not count:
  given: {claim: }
  results: {claim: pass}
  assume:
    - protocol(1, "5d41")
    - attested(1, "7c21")
    - protocol_late(1)
  expect: {claim: NEEDS_REVISION}

nor does one that was changed:
  given: {claim: }
  results: {claim: pass}
  assume:
    - protocol(1, "5d41")
    - attested(1, "7c21")
    - protocol_changed(1)
  expect: {claim: NEEDS_REVISION}

a preregistered combination speaks for its members:
  given:
    iron: {exclusion_group: catalyst}
    zinc: {exclusion_group: catalyst}
    water: {exclusion_group: solvent}
    oil: {exclusion_group: solvent}
  results: {iron+water: pass}
  assume:
    - protocol(1, "5d41")
    - attested(1, "7c21")
  expect: {iron: VERIFIED, water: VERIFIED}
