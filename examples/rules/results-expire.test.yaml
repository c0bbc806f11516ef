old passes and failures are tested again:
  given:
    mirror-is-up:
    api-is-open:
    scrape: {parent_ids: [api-is-open]}
  results:
    mirror-is-up: {success: 1, observed_at: 31d}
    api-is-open: {success: 0, observed_at: 40d}
  expect:
    scrape: UNTESTED
  offered: [mirror-is-up, api-is-open]

a recent result counts, and an expired one does not contest it:
  given:
    mirror-is-up:
  results:
    mirror-is-up:
      - {success: 0, depth: 2, observed_at: 40d}
      - {success: 1, observed_at: 29d}
  expect:
    mirror-is-up: VERIFIED
