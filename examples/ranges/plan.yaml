# How well can a model of 100 bytes fit a noisy curve? From this folder:
#
#   hypotree run plan.yaml -- python3 fit.py --method {method} --rate {rate} --beta {beta} --bumps {bumps} --width {width}

questions:
  method: [plain, momentum]
  rate: {min: 0.001, max: 1, log: true}                  # how far one step of training goes
  beta: {min: 0.1, max: 0.95, when: method=momentum}     # plain training has none
  bumps: {min: 4, max: 40, integer: true}
  width: {min: 0.01, max: 0.5, log: true}                # of one bump

goal:
  node_id: closest
  statement: Fit the curve closely with a small model
  metric: {name: error, direction: min}                  # the noise alone gives about 0.1
  constraints: [model_bytes <= 100]
  budget: 25
