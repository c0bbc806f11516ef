% A change is solved with its neighbours only. These rules stand in for the nodes further out, by
% repeating what outputs.lp stored for them. No other rule concludes anything about a node that is
% outside.

% Each parent comes with its facts, its status, and a parent_MARK for each mark that it shows. One
% that is dead or unanswerable is never left outside, as those conclusions can hold each other up.
verified(Parent) :- parent_verified(Parent).
status(Parent, verified) :- parent_verified(Parent).
status(Parent, exhausted) :- parent_exhausted(Parent).
status(Parent, in_progress) :- parent_in_progress(Parent).
grounded(Parent) :- parent_verified(Parent), not parent_ungrounded(Parent).
holds_alone(Parent) :- outside(Parent), passed(Parent, _).
holds_alone(Parent) :- parent_last_standing(Parent).
worked_within(Parent, Depth) :- parent_worked_within(Parent, Depth).

% Children that tell a parent the same marks have one stand-in, with a child_MARK for each.
worked_within(Parent, Depth) :- child_worked(Parent, _, Depth).
proven_together(Parent) :- child_proves(Parent, _).
blames(StandIn, Parent) :- child_blames(Parent, StandIn, _).
failed(StandIn, Depth) :- child_blames(_, StandIn, Depth).
refines(StandIn, Parent) :- child_refinement_passed(Parent, StandIn).
passed(StandIn, 0) :- child_refinement_passed(_, StandIn).
depends(StandIn, Parent) :- child_disappointed(Parent, StandIn).
disappointed(StandIn) :- child_disappointed(_, StandIn).

% An implicated parent is told nothing. A new run may leave it outside if it has no news for it.
implicated(Parent) :- parent_implicated(Parent).
has_news(Run) :-
    depends(Run, Member), parent_implicated(Member),
    worked(Run, Depth), not parent_worked_within(Member, Depth).
has_news(Run) :-
    uses_answer(Run, Member), parent_implicated(Member),
    passed(Run, _), combination(Run), not parent_proven(Member).
has_news(Run) :- depends(Run, Member), parent_implicated(Member), disappointed(Run).
has_news(Run) :- depends(Run, Member), parent_implicated(Member), contested(Run, _).
#show shows(Run, far_reaching) : has_news(Run).
