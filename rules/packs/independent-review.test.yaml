# Results are numbered from 1, and `assume` stands in for their reviews.

a pass waits for its review, and so do its rivals:
  given: &catalysts
    iron: {exclusion_group: catalyst}
    zinc: {exclusion_group: catalyst}
  results: {iron: pass}
  expect: {iron: NEEDS_REVISION because not_reviewed}
  offered: []
  holds:
    - warn(iron, awaits_review)

an approval verifies it:
  given: *catalysts
  results: {iron: pass}
  assume:
    - review(1, "second", "approved")
  expect: {iron: VERIFIED, zinc: EXHAUSTED}

one rejection outweighs an approval, and it is tested again:
  given: *catalysts
  results: {iron: pass}
  assume:
    - review(1, "second", "approved")
    - review(1, "third", "rejected")
  expect: {iron: NEEDS_REVISION because review_rejected}
  offered: [iron, zinc]

an approval does not carry over to a newer result:
  given: *catalysts
  results: {iron: [pass, pass]}
  assume:
    - review(1, "second", "approved")
  expect: {iron: NEEDS_REVISION}

a deduced answer must be tested:
  given: *catalysts
  results: {zinc: fail}
  expect: {iron: NEEDS_REVISION because not_reviewed}
  offered: [iron]

an approved combination speaks for its members:
  given: &mixtures
    <<: *catalysts
    water: {exclusion_group: solvent}
    oil: {exclusion_group: solvent}
  results: {iron+water: pass}
  assume:
    - review(1, "second", "approved")
  expect: {iron: VERIFIED, water: VERIFIED}

a rejected combination does not, even with an approval:
  given: *mixtures
  results: {iron+water: pass}
  assume:
    - review(1, "second", "approved")
    - review(1, "third", "rejected")
  expect: {iron: NEEDS_REVISION, water: NEEDS_REVISION}

the members of a combination wait for its review, and so do their rivals:
  given: *mixtures
  results: {iron+water: pass}
  expect: {iron: NEEDS_REVISION because not_reviewed}
  offered: []
