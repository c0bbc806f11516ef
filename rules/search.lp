% A search goal asks for any one combination of its questions' answers that passes.
% Combinations that fail never prune it; only a question with no answer left does.

%= reaches(Candidate, Goal): {Candidate} passed as deep as {Goal} needs
%= starves(Answer, Goal): {Answer} belongs to a question of {Goal} with no answer left
%= usable(Answer): {Answer} may be part of a new combination

%! reaches: {Candidate} reaches the target of {Goal}, at depth {Needed} or more
reaches(Candidate, Goal) :-
    candidate(Candidate, Goal), passed(Candidate, Depth), verified(Candidate),
    min_depth(Goal, Needed), Depth >= Needed,
    not missed(Candidate, Goal), not unmeasured(Candidate, Goal), not ranked(Candidate, Goal).

%! met_by_search: {Candidate} is what {Goal} searched for
met(Goal) :-
    goal(Goal), reaches(Candidate, Goal),
    delivers(Premise, Goal) : depends(Goal, Premise).

%! starves: {Goal} needs an answer to {Question}, and none is left
starves(Answer, Goal) :-
    searches(Goal, Question), not conditional(Goal, Question),
    answer(Answer, Question), unanswerable(Answer).

%! search_is_hopeless: {Goal} searches a question with no answer left
prune(Goal, search_is_hopeless) :- starves(_, Goal).

% A retired answer is still usable: it lost alone, and may yet win in company.
%! usable: {Answer} is alive, and free to be tried
usable(Answer) :-
    searches(_, Question), answer(Answer, Question),
    not dead(Answer), not waiting(Answer), not withhold(Answer, _), not stuck(Answer).

% The navigator turns to it only when the living answers lead nowhere.
%! usable_on_appeal: {Answer} is only convicted, and may yet work in other company
usable(Answer) :-
    searches(_, Question), answer(Answer, Question),
    refute(Answer, convicted), Why = convicted : refute(Answer, Why);
    not prune(Answer, _), not waiting(Answer), not withhold(Answer, _), not stuck(Answer).
