% What is believed without a pass of its own, and what it takes to count as verified.

%! passed_in_combination: {Answer} is untested alone, but a combination passed with it
confirm(Answer, passed_in_combination) :- proven_together(Answer), not spoken_for(Answer).

%! last_answer_standing: {Answer} is deduced without a test, as the last answer to {Question}
confirm(Answer, last_answer_standing) :-
    answer(Answer, Question), last_standing(Answer),
    not spoken_for(Answer), not reopened(Question).

%! refinement_passed: {Node} has samples, and {Refinement}, which builds on it, passed
confirm(Node, refinement_passed) :- sampling(Node), refines(Refinement, Node), passed(Refinement, _).

%= confirmed(Node): {Node} is confirmed and alive
%= verified(Node): {Node} is confirmed and not under review

%! confirmed: {Node} is confirmed
confirmed(Node) :- confirm(Node, _), not dead(Node).

%! verified: {Node} is confirmed, and nothing casts doubt on it
verified(Node) :- confirmed(Node), not doubt(Node, _).
