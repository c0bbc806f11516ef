# Which members of a failure are its cause. a0 and a1 are the two answers to question a.

a pair that works with either member swapped is a cause, and rules out what holds it:
  given:
    a0: &a {exclusion_group: a, testable: false}
    a1: *a
    b0: &b {exclusion_group: b, testable: false}
    b1: *b
    c0: &c {exclusion_group: c, testable: false}
    c1: *c
    larger: {parent_ids: [a1, b1, c1]}
    other: {parent_ids: [a1, b0, c1]}
  results: {a1+b1: 0, a0+b1: 1, a1+b0: 1}
  holds:
    - cause(a1+b1, a1)
    - cause(a1+b1, b1)
    - rules_out(a1+b1, a1+b1)
    - rules_out(larger, a1+b1)
  lacks:
    - rules_out(other, _)
    - open_conflict(_)

a member may be left out in place of a swap:
  given: {x: , y: }
  results: {x+y: 0, x: 1, y: 1}
  holds:
    - cause(x+y, x)
    - cause(x+y, y)

a member that fails alone is a cause:
  given: {x: , y: }
  results: {x+y: 0, x: 0}
  holds:
    - cause(x, x)
    - rules_out(x+y, x)

larger sets that worked do not show that a member is needed:
  given: &flags
    a0: *a
    a1: *a
    b0: *b
    b1: *b
    c0: *c
    c1: *c
    d0: &d {exclusion_group: d, testable: false}
    d1: *d
  results: {a1+b1: 0, a0+b1+c1: 1, a1+b0+c1: 1}
  lacks:
    - lead(_, _, _)

a cause is withdrawn when it works in other company:
  given: *flags
  results: {a1+b1: 0, a0+b1: 1, a1+b0: 1, a1+b1+c1: 1}
  lacks:
    - cause(_, _)

a cause is withdrawn while one of its members is in a flaky run:
  given: *flags
  results: [{a1+b1: 0, a0+b1: 1, a1+b0: 1, a1+c1: 1}, {a1+c1: 0}]
  lacks:
    - cause(_, _)

one swap gives no lead, and leaves the conflict open:
  given: *flags
  results: {a1+b1: 0, a0+b1: 1}
  holds:
    - open_conflict(a1+b1)
  lacks:
    - lead(_, _, _)

a failure beside a rival that never worked is only a lead:
  given: *flags
  results: {a1+b1: 0, a0+b1: 1, a1+b0: 0}
  holds:
    - lead(a1+b1, a1, 0)
  lacks:
    - cause(_, _)

a member that is needed in two companies is a cause, which is stated once:
  given: *flags
  results: {a1+b1: 0, a0+b1: 1, a1+b0: 0, a0+b0: 1}
  holds:
    - cause(a1+b1, a1)
  lacks:
    - cause(a1+b0, _)
    - lead(a1+b0, _, _)

in a search, an answer that failed in two companies may be two clashes:
  given:
    <<: *flags
    goal: {is_goal: true, questions: [a, b]}
  results: {a1+b1: 0, a0+b1: 0.5, a1+b0: 0, a0+b0: 0.5}
  lacks:
    - cause(_, _)

where the other members were tested alone, an answer is no cause until it is too:
  given: *flags
  results: {b0: 1, b1: 1, a1+b1: 0, a0+b1: 0.5, a1+b0: 0, a0+b0: 0.5}
  lacks:
    - cause(_, _)

one failure can give two leads:
  given: *flags
  results: {a1+b1+c1: 0, a0+b0+c0: 1, a1+b0+c0: 0, a0+b0+c1: 0}
  holds:
    - lead(a1+b0+c0, a1, 0)
    - lead(a0+b0+c1, c1, 0)

a failure that narrows one cause does not make half of another a lead:
  given: *flags
  results: {a0+b0+c0: 1, a1+b1+c1: 0, a1+b0+c1: 0, a0+b0+c1: 0, a1+b1+c0: 0, a0+b1+c0: 1}
  lacks:
    - lead(_, a1, _)

a failure that holds two leads shows neither to be a cause:
  given: *flags
  results: &overlapping
    a1+b1+c1+d1: 0
    a0+b1+c1+d1: 1
    a1+b1+c0+d0: 0
    a1+b0+c1+d0: 0
    a1+b0+c0+d0: 1
    a0+b1+c0+d0: 1
    a0+b0+c1+d0: 1
  lacks:
    - cause(_, _)

one of two leads is a cause once it is needed with the other undone:
  given: *flags
  results: [*overlapping, {a1+b1+c0+d1: 0, a0+b1+c0+d1: 1}]
  holds:
    - cause(a1+b1+c0+d0, b1)
  lacks:
    - cause(_, c1)

a clash is open while no cause is known and no combination passes:
  given: *flags
  results: {a1+b1+c1: 0, a1+b0+c0: 0.4, a0+b1+c0: 0.4, a0+b0+c1: 0.4}
  holds:
    - open_conflict(a1+b1+c1)
