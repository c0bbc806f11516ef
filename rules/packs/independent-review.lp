% Nothing is VERIFIED until somebody other than its author has approved the result.
%
% A rejected result does not count, so a rejected failure prunes nothing. The exception is a pass
% that another reviewer approved: its node is shown as disputed, and is tested again.
%
% An author's own review is refused when it is sent, so every review here is independent.

%= approved_pass(Result): result {Result} is a pass that a reviewer approved
%= approved(Node): a reviewer approved a pass that {Node} stands on
%= objected(Node): a reviewer rejected a result that {Node} stands on
%= awaits_review(Node): {Node} passed, and waits for a review

%! approved_pass: result {Result} is a pass that {Reviewer} approved
approved_pass(Result) :- reading(_, Result, passed, _), review(Result, Reviewer, "approved").

%! rejected: {Reviewer} rejected result {Result}
discount(Result, review_rejected) :-
    review(Result, Reviewer, "rejected"), not approved_pass(Result).

%! approved: {Reviewer} approved result {Result} on {Node}
approved(Node) :-
    basis(Node, Result), reading(Node, Result, passed, _), review(Result, Reviewer, "approved").

%! approved_together: {Answer} has no pass of its own, and is part of {Whole}, which was approved
approved(Answer) :-
    answer(Answer, _), not passed(Answer, _), depends(Whole, Answer),
    approved(Whole), not objected(Whole).

%! objected: {Reviewer} rejected result {Result} on {Node}
objected(Node) :- basis(Node, Result), review(Result, Reviewer, "rejected").

%! not_reviewed: {Node} has no pass that a reviewer approved
doubt(Node, not_reviewed) :- confirmed(Node), not approved(Node).

%! review_rejected: one reviewer approved the pass of {Node}, but another rejected it
doubt(Node, review_rejected) :- confirmed(Node), objected(Node).

%! awaits_review: {Node} passed, and nobody has reviewed that
awaits_review(Node) :- passed(Node, _), confirmed(Node), not approved(Node), not objected(Node).

%! review_is_due: {Node} passed, and waits for a review by another author
warn(Node, awaits_review) :- awaits_review(Node).

%! review_comes_first: {Node} needs a review, not another test
withhold(Node, awaits_review) :- awaits_review(Node).

%! rival_awaits_review: {Rival} is not needed if {Answer} passes its review
withhold(Rival, rival_awaits_review) :-
    awaits_review(Answer), answer(Answer, Question), answer(Rival, Question), not confirmed(Rival).

%! combination_awaits_review: {Answer} needs no test while {Whole} waits for its review
withhold(Answer, combination_awaits_review) :-
    awaits_review(Whole), depends(Whole, Member), answer(Member, Question),
    answer(Answer, Question), not passed(Answer, _).
