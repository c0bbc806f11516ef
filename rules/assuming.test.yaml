# Results that rely on something else. readings.test.yaml explains the format.

a result falls with what it assumed, and mending that does not bring it back:
  given: &bench {timer: , fork: , sieve: }
  results:
    - timer: 1
    - fork: {success: 0, assumes: [timer]}
    - timer: {success: 0, depth: 2}
    - timer: {success: 1, depth: 2, supersedes: true}
    - sieve: {success: 1, assumes: [timer]}
  expect: {timer: VERIFIED, fork: UNTESTED, sieve: VERIFIED}
  holds: ["discount(2, assumption_failed)"]
  lacks: ["discount(5, _)"]

a result counts if its assumption still held after it, as deep as it failed later:
  given: *bench
  results:
    - fork: {success: 1, assumes: [timer]}
    - timer: {success: 1, depth: 2}
    - sieve: {success: 1, assumes: [timer]}
    - timer: {success: 1, depth: 1}
    - timer: {success: 0, depth: 2}
  expect: {fork: VERIFIED, sieve: UNTESTED}
  lacks: ["discount(1, _)"]

a pass that only contests the failure mends nothing:
  given: *bench
  results:
    - timer: [0, 1]
    - fork: {success: 1, assumes: [timer]}
  expect: {fork: UNTESTED}

an assumption that is invalidated by hand has failed:
  given: *bench
  results:
    - fork: {success: 1, assumes: [timer]}
    - timer: {override: INVALIDATED}
  expect: {fork: UNTESTED}
  holds: ["discount(1, _)"]

a clue that rules out an assumption counts as its failure:
  given: {timer: , fast: }
  results:
    - fast: {success: 0, assumes: [timer]}
    - the clock runs backwards: {rules_out: [timer]}
  expect: {fast: UNTESTED}
  holds:
    - discount(1, assumption_failed)
