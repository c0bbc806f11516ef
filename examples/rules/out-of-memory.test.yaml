larger sizes are pruned, and smaller ones are left:
  given: &sizes
    b16: {exclusion_group: batch, param_config: {batch_size: 16}}
    b32: {exclusion_group: batch, param_config: {batch_size: 32}}
    b64: {exclusion_group: batch, param_config: {batch_size: 64}}
    b128: {exclusion_group: batch, param_config: {batch_size: 128}}
  results:
    b64: {success: 0, metrics: {oom: 1}}
  expect:
    b128: PRUNED because too_large
  offered: [b16, b32]

the one size that is left is deduced:
  given: *sizes
  results:
    b32: {success: 0, metrics: {oom: 1}}
  expect:
    b16: VERIFIED because last_answer_standing

another kind of failure says nothing about larger sizes:
  given: *sizes
  results:
    b64: fail
  offered: [b16, b32, b128]

a size that passed is spared:
  given: *sizes
  results:
    b128: pass
    b64: {success: 0, metrics: {oom: 1}}
  expect:
    b128: VERIFIED

other questions, and sizes that are not numbers, are left alone:
  given:
    <<: *sizes
    auto: {exclusion_group: batch, param_config: {batch_size: auto}}
    eval256: {exclusion_group: eval_batch, param_config: {batch_size: 256}}
  results:
    b16: {success: 0, metrics: {oom: 1}}
  expect:
    eval256: UNTESTED
    auto: VERIFIED because last_answer_standing
