# The priors are a first hunch. They set the order of the tests, and prove nothing.
questions:
  cause:
    rounding: {statement: Rounding to hundredths loses digits, prior: 0.6}
    deltas: {statement: Storing each step in one byte overflows, prior: 0.3}
    zlib: {statement: zlib corrupts the data, prior: 0.1}

hypotheses:
  comparer: Our script that compares two logs notices any difference

goal:
  statement: Find the step that damages the log
  explains: cause
