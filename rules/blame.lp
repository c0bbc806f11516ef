% A failure casts doubt on the premises right above it, and no further.

%= explained(Failure): a dead premise accounts for the failure of {Failure}
%= excused(Failure): the failure of {Failure} has another explanation
%= spared(Failure, Premise): other results acquit {Premise} of the failure of {Failure}
%= retested(Failure, Premise): {Premise} passed after {Failure} failed, and at least as deep
%= blames(Failure, Premise): the failure of {Failure} casts doubt on {Premise}

%! explained: {Premise} is dead, which accounts for the failure of {Failure}
explained(Failure) :- failed(Failure, _), depends(Failure, Premise), dead(Premise).

%! excused_by_dead_premise: the failure of {Failure} is accounted for
excused(Failure) :- explained(Failure).

%! excused_as_wrong_answer: {Failure} is just a wrong answer to {Question}, which has others left
excused(Failure) :- failed(Failure, _), answer(Failure, Question), not dead_question(Question).

%! excused_by_values: the values that {Failure} tried may be why it failed
excused(Failure) :- failed(Failure, _), trial(Failure).

%! spared_as_cleared: {Premise} worked elsewhere
spared(Failure, Premise) :- cleared(Failure, Premise).

% Depth 0 is the default, and says nothing about how demanding a test was.
%! spared_by_depth: {Premise} passed alone at least as deep as {Failure} failed
spared(Failure, Premise) :-
    failed(Failure, Depth), Depth >= 1, depends(Failure, Premise),
    passed(Premise, PassDepth), PassDepth >= Depth.

%! retested: {Premise} passed again after {Failure} failed
retested(Failure, Premise) :-
    failed(Failure, Depth), depends(Failure, Premise),
    passed(Premise, PassDepth), PassDepth >= Depth,
    observed(Failure, FailedAt), observed(Premise, PassedAt), PassedAt > FailedAt.

% A member that holds alone may still break a combination, so only a swap clears it.
%! spared_by_retest: {Premise} held when it was tested again
spared(Failure, Premise) :- retested(Failure, Premise), not combination(Failure).

%! blames: {Failure} depends on {Premise}, and failed
blames(Failure, Premise) :-
    failed(Failure, _), depends(Failure, Premise),
    not excused(Failure), not spared(Failure, Premise), not override(Premise, _).

%! blamed: {Premise} was believed, but {Failure} failed on top of it
doubt(Premise, blamed) :- blames(Failure, Premise), not combination(Failure), confirmed(Premise).

%! suspected: {Member} was believed, but the combination {Failure} failed with it
doubt(Member, suspected) :- blames(Failure, Member), combination(Failure), confirmed(Member).

% --- What is left of a conflict

%= unresolved(Failure): the conflict in {Failure} has suspects and no dead member
%= interaction(Failure): the members of {Failure} each work, but not together

%! unresolved: the conflict in {Failure} still has suspects
unresolved(Failure) :- suspect(Failure, _), not explained(Failure).

%! interaction: each member of {Failure} works elsewhere, so they clash with each other
interaction(Failure) :-
    conflict(Failure, _), combination(Failure), not explained(Failure),
    cleared(Failure, Member) : depends(Failure, Member).
