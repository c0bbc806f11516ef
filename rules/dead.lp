% What is refuted takes down everything that rests on it. A pruned node keeps its
% evidence, and revives as soon as these rules no longer reach it.

%= dead(Node): {Node} is refuted or pruned

%! refuted: {Node} is dead, as it is refuted
dead(Node) :- refute(Node, _).

%! pruned: {Node} is dead, as it is pruned
dead(Node) :- prune(Node, _).

%! premise_is_dead: {Node} depends on {Premise}, which is dead
prune(Node, premise_is_dead) :- depends(Node, Premise), dead(Premise).

%! base_is_dead: {Node} builds on {Base}, which is dead
prune(Node, base_is_dead) :- refines(Node, Base), dead(Base).

%! alternatives_are_dead: every way to support {Node} is dead
prune(Node, alternatives_are_dead) :-
    alternative(Node, _), not searches(Node, _), not tunes(Node),
    dead(Parent) : alternative(Node, Parent).

% --- Questions that have run out of answers

%= out(Node): {Node} is ruled out
%= closed(Question): one of the two or more answers listed for {Question} must be right
%= dead_question(Question): every answer to {Question} is ruled out
%= unanswerable(Answer): {Answer} belongs to a question with no answer left

%! out_as_dead: {Node} is ruled out, as it is dead
out(Node) :- dead(Node).

%! out_as_short: {Node} is ruled out, as it fell short
out(Node) :- short(Node, _), not in_the_running(Node).

%= in_the_running(Node): the value of {Node} does not rule it out of every goal

%! nothing_to_miss: {Node} was measured, with no target to reach
in_the_running(Node) :- only_measured(Node).

%! ranked_elsewhere: {Goal} only compares {Node} with others
in_the_running(Node) :- ranked(Node, Goal).

%! unmeasured_elsewhere: {Node} has yet to be measured for {Goal}
in_the_running(Node) :- unmeasured(Node, Goal).

%! within_reach: it may be noise that keeps {Node} from the target of {Goal}
in_the_running(Node) :- may_reach(Node, Goal).

%! short_alone: {Node} fell short alone, but {Goal} tries it in combinations
in_the_running(Node) :-
    short(Node, _), answer(Node, Question), searches(Goal, Question), not candidate(Node, Goal).

%! closed: one of the answers listed for {Question} must be right
closed(Question) :-
    answer(_, Question), not open(Question),
    2 <= #count { Answer : answer(Answer, Question) }.

%! dead_question: every answer to {Question} is ruled out
dead_question(Question) :- closed(Question), out(Answer) : answer(Answer, Question).

%! unanswerable: {Answer} belongs to {Question}, which has no answer left
unanswerable(Answer) :- answer(Answer, Question), dead_question(Question).

%! question_is_dead: {Node} depends on {Answer}, whose question has no answer left
prune(Node, question_is_dead) :- depends(Node, Answer), unanswerable(Answer).
