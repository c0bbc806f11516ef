# Which LZMA settings pack a sensor log smallest? There are 360 ways to choose. From this folder:
#
#   hypotree run plan.yaml --jobs 2 -- python3 pack.py --delta {delta} --lc {lc} --lp {lp} --pb {pb}

questions:
  delta: [0, 1, 2, 4, 8, 16]   # subtract the byte this far back; 0 leaves the data alone
  lc: [0, 1, 2]                # bits of the byte before that predict a literal
  lp: [0, 1, 2, 3]             # bits of its position that predict a literal
  pb: [0, 1, 2, 3, 4]          # bits of its position that predict a match

# With no parent_ids, a goal searches all the questions. With no target, it looks for the best.
goal:
  node_id: smallest
  statement: Pack the sensor log as small as it will go
  metric: {name: bytes, direction: min}
  budget: 20
