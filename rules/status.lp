% Each node has exactly one status: the first of these that applies.

%= status(Node, Status): {Node} is {Status}
%= decided(Node): {Node} is dead, under review, confirmed or met
%= stuck(Node): {Node} is blocked for now
%= started(Node): work on {Node} has begun

%! is_invalidated: {Node} is INVALIDATED
status(Node, invalidated) :- refute(Node, _).

%! is_pruned: {Node} is PRUNED
status(Node, pruned) :- prune(Node, _), not refute(Node, _).

%! needs_revision: {Node} NEEDS_REVISION
status(Node, needs_revision) :- doubt(Node, _), not dead(Node).

%! is_verified: {Node} is VERIFIED
status(Node, verified) :- verified(Node).

%! is_met: the goal {Goal} is VERIFIED
status(Goal, verified) :- met(Goal), not dead(Goal), not doubt(Goal, _).

%! is_exhausted: {Node} is EXHAUSTED
status(Node, exhausted) :- retire(Node, _), not decided(Node).

%! is_blocked: {Node} is BLOCKED
status(Node, blocked) :- stuck(Node), not decided(Node), not retire(Node, _).

%! is_in_progress: {Node} is IN_PROGRESS
status(Node, in_progress) :-
    started(Node), not decided(Node), not retire(Node, _), not stuck(Node).

%! is_untested: {Node} is UNTESTED, as no result or rule has settled it
status(Node, untested) :-
    node(Node), not decided(Node), not retire(Node, _), not stuck(Node), not started(Node).

%! decided_dead: {Node} is dead
decided(Node) :- dead(Node).

%! decided_doubtful: {Node} is under review
decided(Node) :- doubt(Node, _).

%! decided_confirmed: {Node} is confirmed
decided(Node) :- confirmed(Node).

%! decided_met: {Node} is met
decided(Node) :- met(Node).

%! keeps_erroring: the last {Count} attempts on {Node} never got as far as a result
stuck(Node) :- errors_in_a_row(Node, Count), Count >= 3.

%! set_blocked: {Node} is blocked by an override
stuck(Node) :- override(Node, blocked).

%! still_sampling: {Node} needs more samples
started(Node) :- sampling(Node).

%! set_in_progress: {Node} is marked as begun by an override
started(Node) :- override(Node, in_progress).
