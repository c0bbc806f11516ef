# Why does stock_take.py fail now and then? To find out:
#
#   sh investigate.sh
#
# Each check switches some suspects off, and asks whether the test still fails in 25 runs.

questions:
  cause:
    exclusive: false
    exclusion_closed: false
    testable: false
    answers:
      race: The threads race
      order: The order of a set varies
      clock: The time gets into the comparison
      disk: The temporary file is unreliable

checks:
  one-thread:
    predicts: {order: 0.98, clock: 0.98, disk: 0.98}
    <<: &draws {otherwise: 0.01, repeatable: true}
  one-thread+sorted:
    predicts: {clock: 0.98, disk: 0.98}
    <<: *draws
  frozen-clock+in-memory+sorted:
    predicts: {race: 0.98}
    <<: *draws
  frozen-clock+in-memory+one-thread:
    predicts: {order: 0.98}
    <<: *draws
  in-memory+one-thread+sorted:
    predicts: {clock: 0.98}
    <<: *draws
  frozen-clock+one-thread+sorted:
    predicts: {disk: 0.98}
    <<: *draws

goal:
  statement: Find out why the stock take is flaky
  explains: cause
