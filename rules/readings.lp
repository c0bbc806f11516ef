% What a node's own results and overrides say about it, before any inference.

%= refute(Node, Why): {Node} is refuted
%= prune(Node, Why): {Node} has lost what it rests on
%= confirm(Node, Why): there is a reason to believe {Node}
%= doubt(Node, Why): there is a reason to review {Node}
%= retire(Node, Why): {Node} is retired from testing

%! failed: {Node} failed its own test
refute(Node, failed) :- failed(Node, _).

%! passed: {Node} passed its own test
confirm(Node, passed) :- passed(Node, _).

%! fell_short: {Node} fell short of its bar, which settles it but refutes nothing
retire(Node, fell_short) :- short(Node, _), not only_measured(Node), not may_reach(Node, _).

%! maybe_short: {Node} is short of the target of {Goal} so far, but it may be noise
retire(Node, maybe_short) :- short(Node, _), may_reach(Node, Goal).

%! measured: {Node} has a value that no target applies to, so it can only be the best or be beaten
retire(Node, measured) :- only_measured(Node).

%! contested: {Node} has opposite results, and the next one decides
doubt(Node, contested) :- contested(Node, _).

% --- An override has the consequences of the status that it sets.

%! set_invalidated: {Node} is refuted by an override
refute(Node, override) :- override(Node, invalidated).

%! set_pruned: {Node} is pruned by an override
prune(Node, override) :- override(Node, pruned).

%! set_verified: {Node} is confirmed by an override
confirm(Node, override) :- override(Node, verified).

%! set_needs_revision: {Node} is put under review by an override
doubt(Node, override) :- override(Node, needs_revision).

%! set_exhausted: {Node} is retired by an override
retire(Node, override) :- override(Node, exhausted).

% --- Terms that the later layers use

%= worked(Node, Depth): {Node} passed or fell short at depth {Depth}

%! worked_fully: {Node} worked at depth {Depth}
worked(Node, Depth) :- passed(Node, Depth).

%! worked_partly: {Node} worked at depth {Depth}, though that does not count as a pass
worked(Node, Depth) :- short(Node, Depth).

%= spoken_for(Node): {Node} has results or an override of its own

%! has_reading: {Node} has a standing reading
spoken_for(Node) :- observed(Node, _).

%! has_override: {Node} has an override
spoken_for(Node) :- override(Node, _).
