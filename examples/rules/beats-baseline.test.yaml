exactly 2% is enough, and a hair less is not:
  given: &changes
    baseline:
    pooling: {tags: [change]}
    caching: {tags: [change]}
  results:
    baseline: {success: 1, metrics: {rps: 1234.5}}
    pooling: {success: 1, metrics: {rps: 1259.19}}
    caching: {success: 1, metrics: {rps: 1259.1899}}
  expect:
    baseline: VERIFIED
    pooling: VERIFIED
    caching: INVALIDATED because no_gain

a new measurement of the baseline judges the changes again:
  given: *changes
  results:
    - baseline: {success: 1, metrics: {rps: 1000}}
    - pooling: {success: 1, metrics: {rps: 1050}}
    - baseline: {success: 1, metrics: {rps: 1040}}
  expect:
    pooling: INVALIDATED because no_gain
