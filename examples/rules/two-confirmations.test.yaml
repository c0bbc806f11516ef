one pass is not enough, and what builds on it waits:
  given:
    effect: {tags: [replicate]}
    scale-up: {parent_ids: [effect]}
  results:
    effect: {success: 1, author: ada}
  expect:
    effect: NEEDS_REVISION because not_replicated
  offered: [effect]

a repeat by the same author is not independent:
  given:
    effect: {tags: [replicate]}
  results:
    effect:
      - {success: 1, author: ada}
      - {success: 1, author: ada}
  expect:
    effect: NEEDS_REVISION

a second author confirms it:
  given:
    effect: {tags: [replicate]}
    scale-up: {parent_ids: [effect]}
  results:
    effect:
      - {success: 1, author: ada}
      - {success: 1, author: grace}
  expect:
    effect: VERIFIED
  offered: [scale-up]

a deduction is no confirmation:
  given:
    zinc: {exclusion_group: catalyst}
    iron: {exclusion_group: catalyst, tags: [replicate]}
  results:
    zinc: fail
  expect:
    iron: NEEDS_REVISION because not_replicated

without the tag, one pass will do:
  given:
    effect:
  results:
    effect: pass
  expect:
    effect: VERIFIED
