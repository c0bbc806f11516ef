% Which of a node's results stands. It is the newest, but for two exceptions among results from
% one context. A pass does not overturn a deeper failure or shortfall. And if a node passes and
% then fails, or the reverse, and the second test was no deeper, we cannot tell which is right: it
% is contested until a third result decides.

%= first(Node, Id): result {Id} is the first on {Node} in its present context
#defined first/2.
%= follows(Node, Id, Earlier): result {Id} on {Node} is the next after {Earlier} in that context
#defined follows/3.
%= newest(Node, Id): result {Id} is the newest on {Node}
#defined newest/2.
%= set_by_hand(Node, Status): {Node} was set to {Status} by hand, after its newest result
#defined set_by_hand/2.

% The results are taken in order. After each, a verdict stands on the results Main and Last, and
% a pass must be as deep as Hurdle: the deepest failure or shortfall since the last pass.

%= after(Node, Id, Verdict, Depth, Hurdle, Main, Last): after result {Id}, {Node} reads {Verdict} at depth {Depth}
%= arrives(Node, Id, Verdict, Depth, Earlier): result {Id} on {Node} reads {Verdict} at depth {Depth}
%= overturns(Node, Id): result {Id} on {Node} outweighs what stood before it
%= opposite(Verdict, Other): {Verdict} is the opposite of {Other}

%! opposites: a pass and a failure are opposites
opposite(passed, failed; failed, passed).

%! arrives: result {Id} on {Node} reads {Verdict} at depth {Depth}
arrives(Node, Id, Verdict, Depth, Earlier) :-
    follows(Node, Id, Earlier), result(Node, Id, Depth), reads(Node, Id, Verdict).

%! first_pass_stands: result {Id} is the first on {Node}, and passes
after(Node, Id, passed, Depth, 0, Id, Id) :-
    first(Node, Id), result(Node, Id, Depth), reads(Node, Id, passed).

%! first_miss_stands: result {Id} is the first on {Node}, and reads {Verdict}
after(Node, Id, Verdict, Depth, Depth, Id, Id) :-
    first(Node, Id), result(Node, Id, Depth), reads(Node, Id, Verdict), Verdict != passed.

%! newer_and_not_opposite: result {Id} on {Node} is newer, and does not contradict what stood
overturns(Node, Id) :-
    arrives(Node, Id, New, _, Earlier), after(Node, Earlier, Old, _, _, _, _),
    New != Old, not opposite(New, Old).

%! deeper: result {Id} on {Node} is deeper than what stood
overturns(Node, Id) :-
    arrives(Node, Id, _, Depth, Earlier), after(Node, Earlier, _, OldDepth, _, _, _),
    Depth > OldDepth.

%! same_again: result {Id} on {Node} repeats what stood
overturns(Node, Id) :-
    arrives(Node, Id, Verdict, Depth, Earlier), after(Node, Earlier, Verdict, Depth, _, _, _).

%! pass_stands: result {Id} on {Node} passes, and replaces what stood
after(Node, Id, passed, Depth, 0, Id, Id) :-
    overturns(Node, Id), arrives(Node, Id, passed, Depth, Earlier),
    after(Node, Earlier, _, _, Hurdle, _, _), Depth >= Hurdle.

%! miss_stands: result {Id} on {Node} reads {Verdict}, and replaces what stood
after(Node, Id, Verdict, Depth, Deepest, Id, Id) :-
    overturns(Node, Id), arrives(Node, Id, Verdict, Depth, Earlier), Verdict != passed,
    after(Node, Earlier, _, _, Hurdle, _, _), Deepest = #max { Hurdle; Depth }.

%! pass_too_shallow: result {Id} passed at depth {New}, which does not outweigh a miss at depth {Hurdle}
after(Node, Id, Verdict, Depth, Hurdle, Main, Last) :-
    arrives(Node, Id, passed, New, Earlier),
    after(Node, Earlier, Verdict, Depth, Hurdle, Main, Last), New < Hurdle.

%! shallower_repeat: result {Id} agrees at depth {New}, and result {Main} showed that at depth {Depth}
after(Node, Id, Verdict, Depth, Hurdle, Main, Id) :-
    arrives(Node, Id, Verdict, New, Earlier),
    after(Node, Earlier, Verdict, Depth, Hurdle, Main, _), New < Depth.

%! contradiction: result {Id} contradicts result {Main} in the same context, and is no deeper
after(Node, Id, contested, Depth, 0, Main, Id) :-
    arrives(Node, Id, Verdict, New, Earlier), opposite(Verdict, Old),
    after(Node, Earlier, Old, Depth, Hurdle, Main, _), New <= Depth, New >= Hurdle.

%= adds_up_to(Node, Verdict, Depth): the results of {Node} read {Verdict} at depth {Depth}
%= rests_on(Node, Sample): the verdict of {Node} rests on {Sample}

%! newest_decides: {Node} reads {Verdict} at depth {Depth}, after its newest result
adds_up_to(Node, Verdict, Depth) :- newest(Node, Id), after(Node, Id, Verdict, Depth, _, _, _).

%! rests_on_results: the verdict of {Node} rests on results {Main} and {Last}
rests_on(Node, (Main; Last)) :- newest(Node, Id), after(Node, Id, _, _, _, Main, Last).

% --- An override sets the results aside, unless it says the same as they do

%= standing(Node, Verdict, Depth): the standing reading of {Node} is {Verdict} at depth {Depth}
%= agrees(Status, Verdict): the status {Status} says the same as the verdict {Verdict}

%! same_meaning: some statuses say the same as a verdict
agrees(verified, passed; invalidated, failed; exhausted, short).

%! results_stand: the results of {Node} stand
standing(Node, Verdict, Depth) :- adds_up_to(Node, Verdict, Depth), not set_by_hand(Node, _).

%! override_agrees: the results of {Node} stand, as its override says the same
standing(Node, Verdict, Depth) :-
    adds_up_to(Node, Verdict, Depth), set_by_hand(Node, Status), agrees(Status, Verdict).

% --- What the standing reading is worth to each goal

%= goal_missed(Node, Goal): {Node} misses the target of {Goal}
%= goal_unmeasured(Node, Goal): {Node} needs another measurement for {Goal}
%= goal_ranks(Node, Goal): {Goal} has no target, and only compares {Node} with others
%= nothing_missed(Node): {Node} has a value, and no target or bar that it misses
%= fell_below(Node): {Node} misses a bar or a target

%! standing_misses: {Node} misses the target of {Goal}
goal_missed(Node, Goal) :- rests_on(Node, Sample), misses(Node, Sample, Goal).

%! other_metric: {Node} has a value, but not of {Name}, by which {Goal} judges it
goal_unmeasured(Node, Goal) :-
    rests_on(Node, Sample), has_value(Node, Sample), judged_by(Node, Goal, Name),
    not known(Node, Sample, Name, _).

%! search_needs_value: {Goal} searches by {Name}, and no value of it is recorded for {Node}
goal_unmeasured(Node, Goal) :-
    rests_on(Node, Sample), searched_for(Node, Goal), judged_by(Node, Goal, Name),
    not known(Node, Sample, Name, _).

%! no_target: {Node} measured {Name} at {Value}, and {Goal} has no target for that
goal_ranks(Node, Goal) :-
    rests_on(Node, Sample), judged_by(Node, Goal, Name), known(Node, Sample, Name, Value),
    not maximum(Goal, _), not minimum(Goal, _).

%! standing_is_poor: {Node} misses a bar or a target
fell_below(Node) :- rests_on(Node, Sample), poor(Node, Sample).

%! only_measured: {Node} has a value, and no target or bar that it misses
nothing_missed(Node) :- rests_on(Node, Sample), has_value(Node, Sample), not fell_below(Node).
