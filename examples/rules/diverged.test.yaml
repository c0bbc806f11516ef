higher rates are pruned, however they are written:
  given: &rates
    tiny: {exclusion_group: lr, param_config: {lr: 3e-5}}
    small: {exclusion_group: lr, param_config: {lr: 0.0001}}
    medium: {exclusion_group: lr, param_config: {lr: 1e-3}}
    large: {exclusion_group: lr, param_config: {lr: 0.01}}
    one: {exclusion_group: lr, param_config: {lr: 1}}
  results:
    medium: {success: 0, notes: loss diverged at step 40}
  expect:
    large: PRUNED because diverges
    one: PRUNED because diverges
  offered: [tiny, small]

a rate that learnt too slowly says nothing about higher ones:
  given: *rates
  results:
    tiny: {success: 0, notes: loss barely moved}
  offered: [small, medium, large, one]
