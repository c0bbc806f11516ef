% A goal's constraints on other quantities than its metric. They are judged with a node's verdict.
% Python works out each limit, which may be a multiple of what the baseline measured.

%= constrained(Node, Goal, Name): {Goal} has a constraint on the {Name} of {Node}
#defined constrained/3.
%= ceiling(Node, Goal, Name, Limit): {Goal} allows {Node} a {Name} of {Limit} at most
#defined ceiling/4.
%= floor(Node, Goal, Name, Limit): {Goal} asks {Node} for a {Name} of {Limit} at least
#defined floor/4.
%= limit_unknown(Node, Goal, Name): the baseline of {Goal} has not measured {Name}
#defined limit_unknown/3.
%= amount(Node, Name, Value): {Node} measured {Name} at {Value}
#defined amount/3.
%= adds_amount(Node, Id): result {Id} on {Node} only adds what a constraint asks for
#defined adds_amount/2.

%= beyond(Node, Goal, Name, Value, Limit): {Node} measured {Name} at {Value}, beyond the limit of {Limit} that {Goal} sets
%= not_shown(Node, Goal, Name): {Node} is not shown to meet the constraint of {Goal} on {Name}

%! over_the_limit: {Node} measured {Name} at {Value}, but {Goal} allows {Limit} at most
beyond(Node, Goal, Name, Value, Limit) :-
    ceiling(Node, Goal, Name, Limit), amount(Node, Name, Value), below(Limit, Value).

%! under_the_limit: {Node} measured {Name} at {Value}, but {Goal} asks for {Limit} at least
beyond(Node, Goal, Name, Value, Limit) :-
    floor(Node, Goal, Name, Limit), amount(Node, Name, Value), below(Value, Limit).

%! not_measured: {Node} has not measured {Name}, on which {Goal} has a constraint
not_shown(Node, Goal, Name) :- constrained(Node, Goal, Name), not amount(Node, Name, _).

%! no_limit_yet: the baseline of {Goal} has not measured {Name}, so there is no limit to compare with
not_shown(Node, Goal, Name) :- limit_unknown(Node, Goal, Name).

%! misses_by_constraint: {Node} breaks the constraint of {Goal} on {Name}
misses(Node, Sample, Goal) :- beyond(Node, Goal, Name, _, _), has_metric(Node, Sample).

%! misses_whatever_the_noise: {Node} breaks the constraint of {Goal} on {Name}
surely_misses(Node, Goal) :- beyond(Node, Goal, Name, _, _).

%! needs_the_amount: {Goal} needs the {Name} of {Node}
goal_unmeasured(Node, Goal) :- not_shown(Node, Goal, Name), not beyond(Node, Goal, _, _, _).

% So that what was measured before it still stands.
%! completes_a_measurement: result {Id} adds to what {Node} measured before
has_metric(Node, Id) :- adds_amount(Node, Id).

% --- A change to a baseline has no bar of its own. improving.lp compares it with the best.

%= is_compared(Node): {Node} is a change to a baseline
#defined is_compared/1.
%= has_failed(Node): a result of {Node} is a failure

%! change_failed_once: result {Id} on {Node} is a failure, which no later measurement makes good
has_failed(Node) :- is_compared(Node), result(Node, Id, _), fails(Node, Id).

%! change_fails: {Node} failed
adds_up_to(Node, failed, Depth) :-
    has_failed(Node), Depth = #max { Each : result(Node, Id, Each), fails(Node, Id) }.

%! rests_on_failure: the verdict of {Node} rests on result {Id}
rests_on(Node, Id) :- has_failed(Node), result(Node, Id, _), fails(Node, Id).

%! change_is_measured: {Node} has results, and its comparison with the best decides
adds_up_to(Node, sampling, Depth) :-
    is_compared(Node), not has_failed(Node), Depth = #max { Each : result(Node, _, Each) }.
