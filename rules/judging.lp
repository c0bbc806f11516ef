% Judges one sample of a node: a single result, or the mean of a noisy node's results. This file,
% standing.lp and pooling.lp work out a node's verdict from its own results alone. The other
% files then read that verdict as passed, failed, short, contested or sampling.
%
% Numbers are text here, and Python states how they compare. A success is a metric like any
% other, under the name success.

%= sample(Node, Sample): {Sample} is a result of {Node}, or the mean of its results
#defined sample/2.
%= result(Node, Id, Depth): {Node} has result {Id}, at depth {Depth}
#defined result/3.
%= gave(Node, Sample, Name, Value): {Node} measured {Name} at {Value}
#defined gave/4.
%= has_value(Node, Sample): {Node} has a raw value, for some metric or for none
#defined has_value/2.
%= judged_by(Node, Goal, Name): {Goal} judges {Node} by {Name}
#defined judged_by/3.
%= searched_for(Node, Goal): {Goal} searches for a metric, and {Node} is a candidate
#defined searched_for/2.
%= maximum(Goal, Target): {Goal} asks for {Target} or less
#defined maximum/2.
%= minimum(Goal, Target): {Goal} asks for {Target} or more
#defined minimum/2.
%= own_bar(Node, Bar): {Node} asks for a success of {Bar} or more
#defined own_bar/2.
%= default_bar(Bar): by default, a pass is a success above {Bar}
#defined default_bar/1.
%= criteria(Node, Sample, Value, Pass, Fail): by its protocol, {Node} passes at {Pass} and fails at {Fail}, and it measured {Value}
#defined criteria/5.
%= below(Less, More): {Less} is below {More}
#defined below/2.
%= at_most(Less, More): {Less} is at most {More}
#defined at_most/2.

% --- Each goal judges by its own target

%= known(Node, Sample, Name, Value): the {Name} of {Node} is {Value}
%= hits(Node, Sample, Goal): {Node} reaches the target of {Goal}
%= misses(Node, Sample, Goal): {Node} misses the target of {Goal}
%= has_metric(Node, Sample): {Node} measured the metric of a goal

%! measured_here: {Node} measured {Name} at {Value}
known(Node, Sample, Name, Value) :- gave(Node, Sample, Name, Value).

% So that measuring a second metric does not undo the first.
%! measured_before: {Node} measured {Name} at {Value} before result {Id}, and at least as deep
known(Node, Id, Name, Value) :-
    has_metric(Node, Id), follows(Node, Id, Earlier), known(Node, Earlier, Name, Value),
    Name != success, not gave(Node, Id, Name, _), not gave(Node, Earlier, success, "0"),
    result(Node, Id, Depth), result(Node, Earlier, EarlierDepth), EarlierDepth >= Depth.

%! has_metric: {Node} measured {Name}
has_metric(Node, Sample) :- gave(Node, Sample, Name, _), Name != success.

%! low_enough: {Node} measured {Name} at {Value}, and {Goal} asks for {Target} or less
hits(Node, Sample, Goal) :-
    judged_by(Node, Goal, Name), known(Node, Sample, Name, Value),
    maximum(Goal, Target), at_most(Value, Target), not beyond(Node, Goal, _, _, _).

%! high_enough: {Node} measured {Name} at {Value}, and {Goal} asks for {Target} or more
hits(Node, Sample, Goal) :-
    judged_by(Node, Goal, Name), known(Node, Sample, Name, Value),
    minimum(Goal, Target), at_most(Target, Value), not beyond(Node, Goal, _, _, _).

%! too_high: {Node} measured {Name} at {Value}, but {Goal} asks for {Target} or less
misses(Node, Sample, Goal) :-
    judged_by(Node, Goal, Name), known(Node, Sample, Name, Value),
    maximum(Goal, Target), below(Target, Value).

%! too_low: {Node} measured {Name} at {Value}, but {Goal} asks for {Target} or more
misses(Node, Sample, Goal) :-
    judged_by(Node, Goal, Name), known(Node, Sample, Name, Value),
    minimum(Goal, Target), below(Value, Target).

% --- A sample is good when it reaches any goal, or else the node's own bar or the default one

%= good(Node, Sample): {Node} is good enough to pass
%= poor(Node, Sample): {Node} misses a bar or a target
%= score(Node, Sample, Success): {Node} is judged by its success of {Success}
%= stated_bar(Node): {Node}, or a goal that it feeds, states a bar for success

%! judged_by_success: {Node} measured no metric, so its success of {Success} decides
score(Node, Sample, Success) :-
    gave(Node, Sample, success, Success), not has_metric(Node, Sample), not searched_for(Node, _).

%! states_own_bar: {Node} states its own bar
stated_bar(Node) :- own_bar(Node, _).

%! goal_states_bar: {Goal} states a bar for {Node}
stated_bar(Node) :- judged_by(Node, Goal, success).

%! reaches_metric: {Node} reaches the target of {Goal}
good(Node, Sample) :- hits(Node, Sample, Goal), not judged_by(Node, Goal, success).

%! reaches_goal_bar: {Node} reaches the bar of {Goal}
good(Node, Sample) :- hits(Node, Sample, Goal), not own_bar(Node, _).

%! reaches_own_bar: {Node} scored {Success}, and its own bar is {Bar}
good(Node, Sample) :- score(Node, Sample, Success), own_bar(Node, Bar), at_most(Bar, Success).

%! above_default_bar: {Node} scored {Success}, and by default a pass is above {Bar}
good(Node, Sample) :-
    score(Node, Sample, Success), not stated_bar(Node), default_bar(Bar), below(Bar, Success).

%! misses_goal: {Node} misses the target of {Goal}
poor(Node, Sample) :- misses(Node, Sample, Goal).

%! below_own_bar: {Node} scored {Success}, but its own bar is {Bar}
poor(Node, Sample) :- score(Node, Sample, Success), own_bar(Node, Bar), below(Success, Bar).

%! below_default_bar: {Node} scored {Success}, but by default a pass is above {Bar}
poor(Node, Sample) :-
    score(Node, Sample, Success), not stated_bar(Node), default_bar(Bar), at_most(Success, Bar).

% --- A protocol that a result cites decides first

%= meets_protocol(Node, Sample): {Node} passes by its protocol
%= breaks_protocol(Node, Sample): {Node} fails by its protocol
%= has_more_to_reach(Node): a goal or a bar judges {Node}, beside its protocol

%! protocol_high_enough: {Node} measured {Value}, and its protocol passes at {Pass} or more
meets_protocol(Node, Sample) :-
    criteria(Node, Sample, Value, Pass, Fail), below(Fail, Pass), at_most(Pass, Value).

%! protocol_low_enough: {Node} measured {Value}, and its protocol passes at {Pass} or less
meets_protocol(Node, Sample) :-
    criteria(Node, Sample, Value, Pass, Fail), below(Pass, Fail), at_most(Value, Pass).

%! protocol_too_low: {Node} measured {Value}, and its protocol fails at {Fail} or less
breaks_protocol(Node, Sample) :-
    criteria(Node, Sample, Value, Pass, Fail), below(Fail, Pass), at_most(Value, Fail).

%! protocol_too_high: {Node} measured {Value}, and its protocol fails at {Fail} or more
breaks_protocol(Node, Sample) :-
    criteria(Node, Sample, Value, Pass, Fail), below(Pass, Fail), at_most(Fail, Value).

%! between_criteria: {Node} measured {Value}, and its protocol passes at {Pass} and fails at {Fail}
poor(Node, Sample) :- criteria(Node, Sample, Value, Pass, Fail), not meets_protocol(Node, Sample).

%! reach_a_goal_too: {Goal} judges {Node} too
has_more_to_reach(Node) :- judged_by(Node, Goal, _).

%! reach_own_bar_too: {Node} has a bar of its own too
has_more_to_reach(Node) :- own_bar(Node, _).

% --- The verdict of the sample. A raw value passes or falls short, and never fails.

%= fails(Node, Sample): {Node} fails
%= passes(Node, Sample): {Node} passes
%= reads(Node, Sample, Verdict): {Node} reads {Verdict}

%! scored_nothing: {Node} scored 0
fails(Node, Sample) :- gave(Node, Sample, success, "0"), not criteria(Node, Sample, _, _, _).

%! fails_by_protocol: {Node} fails by its protocol
fails(Node, Sample) :- breaks_protocol(Node, Sample).

%! passes_as_good: {Node} passes
passes(Node, Sample) :-
    good(Node, Sample), not fails(Node, Sample), not criteria(Node, Sample, _, _, _).

%! passes_by_protocol: {Node} passes by its protocol
passes(Node, Sample) :- meets_protocol(Node, Sample), not has_more_to_reach(Node).

% Lenient criteria must not meet a goal whose own target is missed.
%! passes_by_both: {Node} passes by its protocol, and is good enough without it
passes(Node, Sample) :- meets_protocol(Node, Sample), good(Node, Sample).

%! reads_failed: {Node} fails
reads(Node, Sample, failed) :- fails(Node, Sample).

%! reads_passed: {Node} passes
reads(Node, Sample, passed) :- passes(Node, Sample).

%! reads_short: {Node} neither passes nor fails
reads(Node, Sample, short) :- sample(Node, Sample), not passes(Node, Sample), not fails(Node, Sample).
