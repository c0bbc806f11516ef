a pass that is over budget is refuted, with all that rests on it:
  given:
    reranker:
    launch: {parent_ids: [reranker]}
  results:
    reranker: {success: 1, metrics: {latency_ms: 200.5}}
  expect:
    reranker: INVALIDATED because over_budget
    launch: PRUNED
  lacks:
    - warn(reranker, _)

every budget counts:
  given:
    cache:
  results:
    cache: {success: 1, metrics: {latency_ms: 20, memory_mb: 2048}}
  expect:
    cache: INVALIDATED because over_budget

exactly on budget passes, with a warning:
  given:
    reranker:
  results:
    reranker: {success: 1, metrics: {latency_ms: 200}}
  expect:
    reranker: VERIFIED
  holds:
    - warn(reranker, near_budget)

only the standing result counts:
  given:
    reranker:
  results:
    reranker:
      - {success: 1, metrics: {latency_ms: 350}}
      - {success: 1, metrics: {latency_ms: 90}}
  expect:
    reranker: VERIFIED
  lacks:
    - warn(reranker, _)
