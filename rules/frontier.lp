% What may be handed out for a test, and how deep that test must be. The navigator
% chooses among these; it adds nothing to them.

%= withhold(Node, Why): a rule keeps {Node} from being offered
#defined withhold/2.
%= prefer(Node, Why): a rule asks for {Node} to be offered first
#defined prefer/2.
%= incompatible(Node, Other, Why): a rule keeps {Node} and {Other} out of one combination
#defined incompatible/3.
%= warn(Node, Why): a rule warns about {Node}
#defined warn/2.

%! pinned: {Node} is pinned, so it is offered first
prefer(Node, pinned) :- pinned(Node).

%! paused: {Node} is paused until it is steered back to normal
withhold(Node, paused) :- paused(Node).

%= wanted(Node, Depth): a test of {Node} would teach something

%! wanted_untested: {Node} has not been tested
wanted(Node, 0) :- status(Node, untested).

%! wanted_unsettled: {Node} is not settled yet
wanted(Node, 0) :- status(Node, in_progress).

%! wanted_for_review: {Node} is under review
wanted(Node, 0) :- status(Node, needs_revision), shaken(Node).

%! wanted_as_deep_as_failure: {Node} must pass at depth {Depth}, where {Failure} failed
wanted(Node, Depth) :-
    status(Node, needs_revision), blames(Failure, Node), not combination(Failure),
    failed(Failure, Depth).

%! wanted_to_decide: {Node} needs a deciding result at depth {Depth}
wanted(Node, Depth) :- status(Node, needs_revision), contested(Node, Depth).

%! wanted_for_target: {Node} is only deduced, and the target of {Goal} needs a measurement
wanted(Node, 0) :- feeds(Node, Goal), has_target(Goal), verified(Node), not passed(Node, _).

%! wanted_for_metric: {Node} needs another measurement for {Goal}
wanted(Node, Depth) :- feeds(Node, Goal), unmeasured(Node, Goal), worked(Node, Depth), not dead(Node).

%= waiting(Node): {Node} waits for a parent
%= unavailable(Node): {Node} cannot be handed out

%! waits_for_premise: {Node} waits for {Premise} to be verified
waiting(Node) :- depends(Node, Premise), not verified(Premise).

%! waits_for_alternative: {Node} waits for one of its alternatives to be verified
waiting(Node) :- alternative(Node, _), not verified(Parent) : alternative(Node, Parent).

%! waits_for_base: {Node} waits for a result on {Base}, which it builds on
waiting(Node) :-
    refines(Node, Base),
    not status(Base, in_progress), not status(Base, verified), not status(Base, exhausted).

%! goals_are_not_tested: {Node} is a goal, and goals take no evidence
unavailable(Node) :- goal(Node).

%! only_in_combination: {Node} is only ever tried inside a combination
unavailable(Node) :- untestable(Node).

%! left_to_its_search: only a search hands out {Node}, which tries values of its ranges
unavailable(Node) :- trial(Node).

%! stuck_for_now: {Node} cannot be tested for now
unavailable(Node) :- stuck(Node).

%! withheld: {Node} is withheld by a rule
unavailable(Node) :- withhold(Node, _).

%= offered(Node, Depth): {Node} is offered for a test
%= last_resort(Node, Depth): {Node} is offered for a test once no swap is left

%! offered: {Node} is offered for a test
offered(Node, Depth) :- wanted(Node, Depth), not waiting(Node), not unavailable(Node).

%! last_resort: {Member} can be tested alone if swaps cannot narrow {Failure}
last_resort(Member, Depth) :-
    status(Member, needs_revision), blames(Failure, Member), combination(Failure),
    failed(Failure, Depth), not retested(Failure, Member),
    not waiting(Member), not unavailable(Member).
