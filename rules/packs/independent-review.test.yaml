# A review is of the latest result on its node.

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
  results:
    iron: [pass, {review: approved}]
  expect: {iron: VERIFIED, zinc: EXHAUSTED}

a rejected pass does not count:
  given: *catalysts
  results:
    iron: [pass, {review: rejected}]
  expect: {iron: UNTESTED}
  offered: [iron, zinc]

a rejected failure prunes nothing, even with an approval:
  given:
    kiln:
    glaze: {parent_ids: [kiln]}
  results:
    kiln: [fail, {review: approved}, {review: rejected, author: third}]
  expect: {kiln: UNTESTED, glaze: UNTESTED}
  holds:
    - discount(1, review_rejected)

the result before a rejected one stands again:
  given: *catalysts
  results:
    iron: [pass, {review: approved}, {success: 0, supersedes: true}, {review: rejected}]
  expect: {iron: VERIFIED}

a pass on which reviewers disagree is tested again:
  given: *catalysts
  results:
    iron: [pass, {review: approved}, {review: rejected, author: third}]
  expect: {iron: NEEDS_REVISION because review_rejected}
  offered: [iron, zinc]

an approval does not carry over to a newer result:
  given: *catalysts
  results:
    iron: [pass, {review: approved}, pass]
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
  results:
    iron+water: [pass, {review: approved}]
  expect: {iron: VERIFIED, water: VERIFIED}

a rejected combination does not, even with an approval:
  given: *mixtures
  results:
    iron+water: [pass, {review: approved}, {review: rejected, author: third}]
  expect: {iron: NEEDS_REVISION, water: NEEDS_REVISION}

the members of a combination wait for its review, and so do their rivals:
  given: *mixtures
  results: {iron+water: pass}
  expect: {iron: NEEDS_REVISION because not_reviewed}
  offered: []
