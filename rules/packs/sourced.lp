% Nothing is VERIFIED until a source is attached to its result.

%= sourced(Node): a pass that {Node} stands on has a source
%= awaits_source(Node): {Node} passed, and waits for a source

%! sourced: result {Result} on {Node} comes from {Location}
sourced(Node) :- basis(Node, Result), reading(Node, Result, passed, _), source(Result, Location, _).

%! sourced_together: {Answer} has no pass of its own, and is part of {Whole}, which has a source
sourced(Answer) :-
    answer(Answer, _), not passed(Answer, _), depends(Whole, Answer), sourced(Whole).

%! no_source: {Node} has no pass with a source
doubt(Node, no_source) :- confirmed(Node), not sourced(Node).

%! awaits_source: {Node} passed, and no source is attached to that
awaits_source(Node) :- passed(Node, _), confirmed(Node), not sourced(Node).

%! source_is_due: {Node} passed, and waits for a source to be attached to its result
warn(Node, awaits_source) :- awaits_source(Node).

%! source_comes_first: {Node} needs a source, not another test
withhold(Node, awaits_source) :- awaits_source(Node).
