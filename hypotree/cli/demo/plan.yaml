goal:
  statement: Store it losslessly in under 15% of its size as text
  parent_ids: []  # wired later, to whatever turns out to work

hypotheses:
  repeats:
    statement: Most readings repeat the one before
    prior: 0.9
  run-lengths:
    statement: Counting the repeats is enough
    parent_ids: [repeats]

# The priors are a first hunch. They set the order of the work, and decide nothing.
questions:
  number:
    float16: {prior: 0.5}
    float32: {prior: 0.4}
    int16: {prior: 0.1}
  filter:
    delta: {prior: 0.45}
    shuffle: {prior: 0.35}
  zlib:
    6: {prior: 0.3}
    9: {prior: 0.2}
