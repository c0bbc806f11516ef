% Answers that are right one by one can still be wrong together. Their questions then
% reopen: nothing is retired or deduced in them until some combination passes.

%= one_answer_left(Question): exactly one answer to {Question} is left
%= last_standing(Answer): every rival of {Answer} is dead

%! one_answer_left: exactly one answer to {Question} is left
one_answer_left(Question) :-
    closed(Question),
    1 = #count { Answer : answer(Answer, Question), not dead(Answer) }.

% A rival that only fell short may still be the right answer, so it eliminates nothing.
% The count above only spares the solver from comparing every pair of answers.
%! last_standing: every other answer to {Question} is dead, which leaves {Answer} if the list is complete
last_standing(Answer) :-
    answer(Answer, Question), not out(Answer),
    dead(Rival) : answer(Rival, Question), Rival != Answer;
    one_answer_left(Question).

%= holds_alone(Member): {Member} passed alone or is the last answer standing
%= disappointed(Combination): the members of {Combination} hold alone, but not together

%! holds_by_passing: {Member} passed alone
holds_alone(Member) :- passed(Member, _).

%! holds_by_elimination: {Member} is the last answer standing
holds_alone(Member) :- last_standing(Member).

%! clashed: the members of {Combination} clash
disappointed(Combination) :- interaction(Combination).

%! short_together: {Combination} did not pass, although each of its members holds alone
disappointed(Combination) :-
    combination(Combination), short(Combination, _), not dead(Combination),
    holds_alone(Member) : depends(Combination, Member).

%= proven_together(Answer): {Answer} is part of a living combination that passed
%= solved(Question): an answer to {Question} is part of a living combination that passed
%= reopened(Question): {Question} is reopened

%! proven_together: {Answer} is part of {Combination}, which passed
proven_together(Answer) :-
    combination(Combination), passed(Combination, _), not dead(Combination),
    uses_answer(Combination, Answer).

%! solved: {Answer} answers {Question} in a combination that passed
solved(Question) :- proven_together(Answer), answer(Answer, Question).

%! reopened: {Question} is reopened, as {Answer} did not deliver in {Combination}
reopened(Question) :-
    disappointed(Combination), depends(Combination, Answer), answer(Answer, Question),
    not solved(Question).
