% What the rules are told. Everything here comes from the log; no rule concludes it.
%
% How to read these files:
%   head :- a, b, not c.     the head holds when a and b hold and c does not
%   a(X) : b(X)              a(X) holds for every X for which b(X) holds
%   Capitalised words are variables, and _ is "anything".
%   "%!" names and words the next rule. "%=" says what a predicate means.
%
% No conclusion rests on its own absence, so there is always exactly one answer. The files
% read best in this order, and each has its examples in the .test.yaml beside it:
%   judging, standing, pooling, constraints,
%   readings, conflicts, dead, blame, reopening, confirmed, retired, goals, status, frontier,
%   candidates, search, causes, checks, explanations, improving

% --- The graph

%= node(Node): {Node} is a hypothesis or a goal
#defined node/1.
%= goal(Node): {Node} is a goal
#defined goal/1.
%= has_target(Goal): {Goal} has a numeric target
#defined has_target/1.
%= searches(Goal, Question): {Goal} searches among the answers to {Question}
#defined searches/2.
%= conditional(Goal, Question): {Goal} asks {Question} only under some answers to another
#defined conditional/2.
%= tunes(Goal): {Goal} searches ranges of numbers
#defined tunes/1.
%= trial(Node): {Node} tries particular values of some ranges
#defined trial/1.
%= min_depth(Goal, Depth): {Goal} needs a pass at depth {Depth} or more
#defined min_depth/2.
%= candidate(Node, Goal): {Node} holds one answer to each question that {Goal} searches
#defined candidate/2.
%= tag(Node, Tag): {Node} is tagged {Tag}
#defined tag/2.
%= param(Node, Key, Value): {Node} sets {Key} to {Value}
#defined param/3.
%= depends(Child, Parent): {Child} depends on {Parent}
#defined depends/2.
%= alternative(Child, Parent): {Child} has parent {Parent} as an alternative
#defined alternative/2.
%= refines(Child, Parent): {Child} builds on {Parent}
#defined refines/2.
%= answer(Node, Question): {Node} is an answer to {Question}
#defined answer/2.
%= open(Question): {Question} may have answers that nobody has listed
#defined open/1.
%= together(Question): several answers to {Question} can be true at once
#defined together/1.
%= weighed(Goal): {Goal} is met by a likely enough explanation
#defined weighed/1.
%= composed(Node): {Node} was made from a list of members
#defined composed/1.
%= own_claim(Node): {Node} was declared to make a claim of its own
#defined own_claim/1.
%= untestable(Node): {Node} cannot be tested alone
#defined untestable/1.

% --- Steering by hand

%= pinned(Node): {Node} was pinned
#defined pinned/1.
%= paused(Node): {Node} was paused
#defined paused/1.

% --- The standing reading: what a node's own results add up to

%= passed(Node, Depth): {Node} passed at depth {Depth}
#defined passed/2.
%= failed(Node, Depth): {Node} failed at depth {Depth}
#defined failed/2.
%= short(Node, Depth): {Node} fell short of its bar at depth {Depth}
#defined short/2.
%= contested(Node, Depth): {Node} both passed and failed, at depths up to {Depth}
#defined contested/2.
%= sampling(Node): {Node} has samples, but too few to settle it
#defined sampling/1.
%= missed(Node, Goal): {Node} misses the target of {Goal}
#defined missed/2.
%= unmeasured(Node, Goal): {Node} needs another measurement for {Goal}
#defined unmeasured/2.
%= ranked(Node, Goal): {Goal} has no target, and only compares {Node} with others
#defined ranked/2.
%= only_measured(Node): {Node} was measured, with no target to reach
#defined only_measured/1.
%= may_reach(Node, Goal): it may be noise that keeps {Node} from the target of {Goal}
#defined may_reach/2.
%= breaks(Node, Goal, Name, Value, Limit): {Node} measured {Name} at {Value}, beyond the limit of {Limit} that {Goal} sets
#defined breaks/5.
%= unchecked(Node, Goal, Name): {Node} is not shown to meet the constraint of {Goal} on {Name}
#defined unchecked/3.
%= observed(Node, Time): the standing reading of {Node} has a known time
#defined observed/2.
%= stale(Node): {Node} passed at another commit than the one checked out
#defined stale/1.
%= metric(Node, Name, Milli): {Node} measured {Name} at {Milli} thousandths in its standing result
#defined metric/3.
%= errors_in_a_row(Node, Count): the last {Count} attempts to test {Node} hit infrastructure errors
#defined errors_in_a_row/2.
%= override(Node, Status): {Node} was given status {Status} by hand
#defined override/2.

% --- Every live reading

%= reading(Node, Id, Verdict, Depth): result {Id} on {Node} reads {Verdict} at depth {Depth}
#defined reading/4.
%= context(Id, Context): result {Id} was taken in context {Context}
#defined context/2.
%= author(Id, Author): result {Id} was recorded by {Author}
#defined author/2.
%= basis(Node, Id): the standing reading of {Node} rests on result {Id}
#defined basis/2.

% --- What stands behind each live reading

%= protocol(Id, Protocol): result {Id} is judged by protocol {Protocol}
#defined protocol/2.
%= protocol_changed(Id): the protocol of result {Id} has been replaced by another
#defined protocol_changed/1.
%= protocol_late(Id): the protocol of result {Id} was registered after the experiment began
#defined protocol_late/1.
%= attested(Id, Attestation): result {Id} is borne out by the attested run {Attestation}
#defined attested/2.
%= isolated(Id): the attested run of result {Id} was isolated
#defined isolated/1.
%= review(Id, Reviewer, Judgement): result {Id} was {Judgement} by {Reviewer}
#defined review/3.
%= source(Id, Location, Hash): result {Id} has the source {Location}, whose SHA-256 is {Hash}
#defined source/3.
