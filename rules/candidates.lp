% Whether a search may try a combination. These rules answer "why was this pair never offered?",
% and only run for a combination that someone asks about.

%= asked_about(Node): someone asks whether {Node} may be tried
#defined asked_about/1.

%= in_question(Member, Goal): {Member} answers a question that {Goal} searches
%= sought(Node, Goal): {Node} has one answer to each question of {Goal}, and nothing else
%= unfit(Node, Member): {Member} cannot be part of a new combination, such as {Node}
%= includes(Larger, Smaller): {Larger} has every member of {Smaller}

%! in_question: {Member} answers {Question}, which {Goal} searches
in_question(Member, Goal) :-
    asked_about(Node), depends(Node, Member), answer(Member, Question), searches(Goal, Question).

%! sought: {Node} has one answer to each question of {Goal}
sought(Node, Goal) :-
    asked_about(Node), candidate(Node, Goal), in_question(Member, Goal) : depends(Node, Member).

%! unfit: {Member} cannot be part of a new combination
unfit(Node, Member) :- sought(Node, _), depends(Node, Member), not usable(Member).

%! includes_smaller: {Node} has every member of {Smaller}
includes(Node, Smaller) :-
    asked_about(Node), depends(Node, Shared), depends(Smaller, Shared), combination(Smaller),
    Smaller != Node, depends(Node, Member) : depends(Smaller, Member).

%! included_in_larger: {Larger} has every member of {Node}
includes(Larger, Node) :-
    asked_about(Node), depends(Node, Shared), depends(Larger, Shared), Larger != Node,
    depends(Larger, Member) : depends(Node, Member).

% --- What leaves a combination out

%= left_out(Node): searches leave {Node} out

%! tried_already: {Node} is no new candidate, as it has a result. It is only repeated to confirm that
left_out(Node) :- asked_about(Node), observed(Node, _).

%! tried_in_larger: searches leave {Node} out, as {Larger} has tried the same answers
left_out(Node) :-
    sought(Node, Goal), includes(Larger, Node), candidate(Larger, Goal), observed(Larger, _).

%! holds_incompatible_pair: searches leave {Node} out, as {Member} and {Other} are incompatible
left_out(Node) :-
    asked_about(Node), depends(Node, Member), depends(Node, Other), incompatible(Member, Other, _).

%! holds_failed_combination: searches leave {Node} out by default, as the smaller {Smaller} failed
left_out(Node) :- asked_about(Node), includes(Node, Smaller), conflict(Smaller, _).

%! holds_dead_member: searches leave {Node} out while {Member} is dead
left_out(Node) :- asked_about(Node), depends(Node, Member), dead(Member), not usable(Member).

%! holds_waiting_member: searches leave {Node} out while {Member} waits for a parent
left_out(Node) :- unfit(Node, Member), waiting(Member).

%! holds_withheld_member: searches leave {Node} out while {Member} is withheld
left_out(Node) :- unfit(Node, Member), withhold(Member, _).

%! holds_blocked_member: searches leave {Node} out while {Member} is blocked
left_out(Node) :- sought(Node, _), depends(Node, Member), stuck(Member).

% A search learns what the rules say of a combination only once it has made a node of it.
%= unmade(Node): {Node} has not been made yet
#defined unmade/1.

%! is_set_aside: searches leave {Node} out, as it is set aside
left_out(Node) :- asked_about(Node), set_aside(Node), not unmade(Node).

%= set_aside(Node): {Node} is dead, withheld, blocked or retired by hand

%! set_aside_as_dead: {Node} is dead
set_aside(Node) :- asked_about(Node), dead(Node).

%! set_aside_as_withheld: {Node} is withheld
set_aside(Node) :- asked_about(Node), withhold(Node, _).

%! set_aside_as_stuck: {Node} is blocked for now
set_aside(Node) :- asked_about(Node), stuck(Node).

%! set_aside_by_hand: {Node} is retired by an override
set_aside(Node) :- asked_about(Node), override(Node, exhausted).

% --- Otherwise

%= unsought(Node): no search asks for {Node}
%= may_be_tried(Node): {Node} is a candidate

%! unsought: no search asks for {Node}. Without one, only confirmed answers are combined, or a failure is narrowed
unsought(Node) :- asked_about(Node), not sought(Node, _).

%! may_be_tried: nothing excludes {Node}: it is a candidate for {Goal} that has not been chosen yet
may_be_tried(Node) :- sought(Node, Goal), not unfit(Node, _), not left_out(Node).

%! tested_though_incompatible: {Node} has a result, although a rule calls {Member} and {Other} incompatible
warn(Node, incompatible) :-
    incompatible(Member, Other, _), depends(Node, Member), depends(Node, Other),
    combination(Node), observed(Node, _).
