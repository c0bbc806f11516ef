hypotheses:
  - node_id: sorting-helps
    statement: Sorting a log's lines makes it compress much better
