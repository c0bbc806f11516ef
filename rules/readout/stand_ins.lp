% The rules for a goal ask only "does any parent...?" and "do all parents...?". So one
% stand-in for each kind of parent gives the same answer as all of them, however many there
% are. told(Goal, StandIn, Mark) repeats what outputs.lp showed for parents of that kind.

depends(Goal, StandIn) :- told(Goal, StandIn, depends).
alternative(Goal, StandIn) :- told(Goal, StandIn, alternative).
refines(Goal, StandIn) :- told(Goal, StandIn, refines).
dead(StandIn) :- told(_, StandIn, dead).
out(StandIn) :- told(_, StandIn, out).
unanswerable(StandIn) :- told(_, StandIn, unanswerable).
delivers(StandIn, Goal) :- told(Goal, StandIn, delivers).
starves(StandIn, Goal) :- told(Goal, StandIn, starves).
reaches(StandIn, Goal) :- told(Goal, StandIn, reaches).
