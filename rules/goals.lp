% A goal takes no evidence. It is met by the work that feeds it, verified all the way up.

%= grounded(Node): {Node} and all that it rests on are verified

%! grounded: {Node} is verified, and so is all that it depends on
grounded(Node) :-
    verified(Node), not alternative(Node, _),
    grounded(Premise) : depends(Node, Premise).

%! grounded_by_alternative: {Node} is verified, and so are {Parent} and all that it depends on
grounded(Node) :-
    verified(Node), alternative(Node, Parent), grounded(Parent),
    grounded(Premise) : depends(Node, Premise).

%= feeds(Node, Goal): {Node} feeds the goal {Goal}
%= delivers(Node, Goal): {Node} gives {Goal} what it needs

%! feeds_as_premise: {Goal} depends on {Node}
feeds(Node, Goal) :- goal(Goal), depends(Goal, Node).

%! feeds_as_alternative: {Node} is one way to reach {Goal}
feeds(Node, Goal) :- goal(Goal), alternative(Goal, Node).

%! delivers: {Node} is verified all the way up
delivers(Node, Goal) :- feeds(Node, Goal), grounded(Node), not has_target(Goal).

%! delivers_measured: {Node} is measured, and verified all the way up
delivers(Node, Goal) :-
    feeds(Node, Goal), grounded(Node), has_target(Goal), passed(Node, _),
    not missed(Node, Goal), not unmeasured(Node, Goal), not ranked(Node, Goal).

%= met(Goal): the work that feeds {Goal} meets it
%= unreachable(Goal): something that {Goal} needs is ruled out

%! met: {Goal} is met by everything that it depends on
met(Goal) :-
    goal(Goal), depends(Goal, _), not alternative(Goal, _), not weighed(Goal),
    not searches(Goal, _), not tunes(Goal),
    delivers(Premise, Goal) : depends(Goal, Premise).

%! met_by_alternative: {Parent} reaches {Goal}, and everything else that it depends on delivers
met(Goal) :-
    goal(Goal), alternative(Goal, Parent), delivers(Parent, Goal), not weighed(Goal),
    delivers(Premise, Goal) : depends(Goal, Premise).

%= lost_to(Node, Goal): {Node} cannot give {Goal} what it needs

%! lost_as_out: {Node} is ruled out
lost_to(Node, Goal) :- feeds(Node, Goal), out(Node).

%! lost_as_missed: {Node} misses the target of {Goal}
lost_to(Node, Goal) :- feeds(Node, Goal), missed(Node, Goal), not may_reach(Node, Goal).

%! goal_is_dead: {Goal} is dead
unreachable(Goal) :- goal(Goal), dead(Goal).

%! premise_is_out: {Goal} depends on {Premise}, which is ruled out
unreachable(Goal) :- goal(Goal), depends(Goal, Premise), lost_to(Premise, Goal).

%! alternatives_are_out: every way to reach {Goal} is ruled out
unreachable(Goal) :-
    goal(Goal), alternative(Goal, _), not searches(Goal, _), not tunes(Goal),
    lost_to(Parent, Goal) : alternative(Goal, Parent).
