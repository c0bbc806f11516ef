% Nothing is VERIFIED until it has passed an attested run, by criteria that were fixed before.
%
% Any other pass is held back: only a new run can mend it, and no tool can make one.

%= preregistered(Node): {Node} passed an attested run, under a protocol that came first
%= awaits_run(Node): {Node} passed, and waits for an attested run under its protocol

%! preregistered: result {Result} on {Node} is attested, and follows protocol {Protocol}
preregistered(Node) :-
    basis(Node, Result), reading(Node, Result, passed, _), attested(Result, _),
    protocol(Result, Protocol), not protocol_late(Result), not protocol_changed(Result).

%! preregistered_together: {Answer} is only part of {Whole}, which was preregistered
preregistered(Answer) :-
    answer(Answer, _), not passed(Answer, _), depends(Whole, Answer), preregistered(Whole).

%! not_preregistered: {Node} has not passed an attested run under its protocol
doubt(Node, not_preregistered) :- confirmed(Node), not preregistered(Node).

%! awaits_run: {Node} passed, but not in an attested run under its protocol
awaits_run(Node) :- passed(Node, _), confirmed(Node), not preregistered(Node).

%! run_is_due: {Node} needs `hypotree register`, and then a pass from `hypotree run --node`
warn(Node, not_preregistered) :- awaits_run(Node).

%! run_comes_first: {Node} needs `hypotree register` and `hypotree run --node`, not another report
withhold(Node, awaits_run) :- awaits_run(Node).
