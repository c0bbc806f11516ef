% The verdict of a noisy node, whose results are all samples of one thing. Python supplies the
% means, the margins and the posterior chances. The node is sampling until they are clear.

%= samples_taken(Node, Count): {Node} has {Count} samples
#defined samples_taken/2.
%= least_values(Count): a noisy value needs {Count} samples to pass
#defined least_values/1.
%= most_samples(Count): a noisy node is settled at {Count} samples
#defined most_samples/1.
%= confidence(Chance): a noisy success is settled with a chance of {Chance}
#defined confidence/1.

%= full(Node): {Node} has all the samples that it gets
%= pools_to(Node, Verdict): the samples of {Node} read {Verdict}

%! at_sample_limit: {Node} has {Count} samples, and is settled at {Most}
full(Node) :- samples_taken(Node, Count), most_samples(Most), Count >= Most.

% --- Raw values. Their mean is judged as one sample, and a pass must also clear the noise.

%= cautious(Node, Goal, Value): allowing for noise, {Node} may be as poor as {Value} for {Goal}
#defined cautious/3.
%= clears_noise(Node, Goal): {Node} reaches the target of {Goal} by more than the noise
%= once_failed(Node): one result of {Node} failed outright
%= promising(Node): the mean of {Node} passes

%! rests_on_mean: the verdict of {Node} rests on the mean of its results
rests_on(Node, mean) :- sample(Node, mean).

%! surely_low_enough: allowing for noise, {Node} is at most {Value}, and {Goal} asks for {Target} or less
clears_noise(Node, Goal) :-
    hits(Node, mean, Goal), cautious(Node, Goal, Value), maximum(Goal, Target), at_most(Value, Target),
    samples_taken(Node, Count), least_values(Least), Count >= Least.

%! surely_high_enough: allowing for noise, {Node} is at least {Value}, and {Goal} asks for {Target} or more
clears_noise(Node, Goal) :-
    hits(Node, mean, Goal), cautious(Node, Goal, Value), minimum(Goal, Target), at_most(Target, Value),
    samples_taken(Node, Count), least_values(Least), Count >= Least.

% A failure has no value to pull the mean down, but what works only at times does not pass.
%! once_failed: result {Id} on {Node} failed outright
once_failed(Node) :-
    has_metric(Node, mean), gave(Node, Id, success, "0"), result(Node, Id, _).

%! promising: the mean of {Node} passes
promising(Node) :- reads(Node, mean, passed), not once_failed(Node).

%! value_is_clear: {Node} reaches the target of {Goal} by more than the noise
pools_to(Node, passed) :- promising(Node), clears_noise(Node, Goal).

%! mean_meets_protocol: the mean of {Node} passes by its protocol
pools_to(Node, passed) :- promising(Node), not has_metric(Node, mean).

%! mean_does_not_pass: the mean of {Node} reads {Verdict}
pools_to(Node, Verdict) :- reads(Node, mean, Verdict), Verdict != passed.

%! unreliable: {Node} works only at times
pools_to(Node, short) :- reads(Node, mean, passed), once_failed(Node).

%! unreliable_is_poor: {Node} works only at times
poor(Node, mean) :- once_failed(Node).

%= too_close(Node, Goal): {Node} is too close to the target of {Goal} to tell it from noise

%! within_noise: the mean of {Node} reaches the target of {Goal}, but it may be noise
too_close(Node, Goal) :-
    hits(Node, mean, Goal), has_metric(Node, mean), not clears_noise(Node, Goal).

%! needs_more_values: {Node} needs more samples for {Goal}
goal_unmeasured(Node, Goal) :- too_close(Node, Goal), not full(Node).

%! never_clear: with all its samples, {Node} is not shown to reach the target of {Goal}
goal_missed(Node, Goal) :- too_close(Node, Goal), full(Node).

%! never_clear_is_poor: with all its {Count} samples, {Node} is too close to a target to tell it from noise
poor(Node, mean) :- samples_taken(Node, Count), too_close(Node, _), full(Node).

%= hopeful(Node, Goal, Value): allowing for noise, {Node} may be as good as {Value} for {Goal}
#defined hopeful/3.
%= surely_misses(Node, Goal): {Node} misses the target of {Goal} by more than the noise
%= goal_in_reach(Node, Goal): it may be noise that keeps {Node} from the target of {Goal}

%! surely_too_high: allowing for noise, {Node} is at least {Value}, but {Goal} asks for {Target} or less
surely_misses(Node, Goal) :- hopeful(Node, Goal, Value), maximum(Goal, Target), below(Target, Value).

%! surely_too_low: allowing for noise, {Node} is at most {Value}, but {Goal} asks for {Target} or more
surely_misses(Node, Goal) :- hopeful(Node, Goal, Value), minimum(Goal, Target), below(Value, Target).

%! miss_within_noise: the mean of {Node} misses the target of {Goal}, but it may be noise
goal_in_reach(Node, Goal) :-
    rests_on(Node, mean), goal_missed(Node, Goal), has_metric(Node, mean),
    not surely_misses(Node, Goal), not once_failed(Node).

% A search decides for itself which of its many misses are worth another sample.
%! miss_needs_more_values: {Node} needs more samples for {Goal}
goal_unmeasured(Node, Goal) :- goal_in_reach(Node, Goal), not full(Node), not searched_for(Node, Goal).

%! stays_unclear: with all its samples, {Node} is not shown to reach a target
pools_to(Node, short) :- promising(Node), too_close(Node, _), full(Node), not clears_noise(Node, _).

% --- Successes. The posterior of their rate is Beta(1, 1) plus the samples.

%= chances(Node, Bar, Failing, Between, Above): the rate of {Node} is above {Bar} with a chance of {Above}
#defined chances/5.
%= rate(Node, Observed, Estimate): {Node} succeeded at a rate of {Observed}
#defined rate/3.
%= rate_from(Node, Depth, Observed): from depth {Depth} on, {Node} succeeded at a rate of {Observed}
#defined rate_from/3.
%= failing_rate(Bar, Rate): under a bar of {Bar}, a rate below {Rate} fails
#defined failing_rate/2.
%= failure_bound(Node, Percent): a failure rate of up to {Percent}% is not excluded for {Node}
#defined failure_bound/2.
%= bar(Node, Bar): {Node} passes at a rate of {Bar}
%= clears(Node, Bar): the rate of {Node} reaches {Bar}
%= surely_clears(Node, Bar): the rate of {Node} is surely above {Bar}
%= stays_under(Node, Bar): the rate of {Node} is surely below {Bar}
%= surely_fails(Node, Bar): the rate of {Node} is surely a failing one

%! bar_of_its_own: {Node} states a bar of {Bar}
bar(Node, Bar) :- rate(Node, _, _), own_bar(Node, Bar).

%! bar_of_a_goal: {Goal} states a bar of {Bar} for {Node}
bar(Node, Bar) :-
    rate(Node, _, _), judged_by(Node, Goal, success), minimum(Goal, Bar), not own_bar(Node, _).

%! bar_by_default: by default, the bar of {Node} is {Bar}
bar(Node, Bar) :- rate(Node, _, _), default_bar(Bar), not stated_bar(Node).

%! surely_above: the rate of {Node} is above {Bar} with a chance of {Chance}
surely_clears(Node, Bar) :- chances(Node, Bar, _, _, Chance), confidence(Sure), at_most(Sure, Chance).

%! surely_failing: the rate of {Node} is below {Rate} with a chance of {Chance}
surely_fails(Node, Bar) :-
    chances(Node, Bar, Chance, _, _), confidence(Sure), at_most(Sure, Chance), failing_rate(Bar, Rate).

% Under a very high bar, the prior alone would call two perfect samples short.
%! surely_between: {Node} succeeded at a rate of {Observed}, and is short of {Bar} with a chance of {Chance}
stays_under(Node, Bar) :-
    chances(Node, Bar, _, Chance, _), confidence(Sure), at_most(Sure, Chance),
    rate(Node, Observed, _), below(Observed, Bar).

%! clears_surely: the rate of {Node} reaches {Bar}
clears(Node, Bar) :- surely_clears(Node, Bar).

%! clears_by_estimate: with all its samples, the rate of {Node} is put at {Estimate}, and the bar is {Bar}
clears(Node, Bar) :-
    full(Node), chances(Node, Bar, _, _, _), rate(Node, _, Estimate), at_most(Bar, Estimate).

%! perfect_record: {Node} never failed in {Count} samples, which leaves a failure rate of up to {Percent}% possible
clears(Node, Bar) :-
    full(Node), chances(Node, Bar, _, _, _), rate(Node, "1", _),
    samples_taken(Node, Count), failure_bound(Node, Percent).

%= rate_passes(Node): the rate of {Node} reaches a bar
%= rate_fails(Node): the rate of {Node} is a failing one

%! rate_passes: the rate of {Node} reaches its bar of {Bar}
rate_passes(Node) :- bar(Node, Bar), clears(Node, Bar).

%! rate_surely_fails: the rate of {Node} is a failing one
rate_fails(Node) :- bar(Node, _), surely_fails(Node, Bar) : bar(Node, Bar).

%! rate_fails_by_estimate: with all its samples, the rate of {Node} is put at {Estimate}, which fails
rate_fails(Node) :-
    full(Node), rate(Node, _, Estimate),
    below(Estimate, Rate) : bar(Node, Bar), failing_rate(Bar, Rate).

%! passes_by_rate: {Node} passes
pools_to(Node, passed) :- rate_passes(Node).

%! fails_by_rate: {Node} fails
pools_to(Node, failed) :- rate_fails(Node).

%! short_by_rate: {Node} falls short
pools_to(Node, short) :- bar(Node, _), stays_under(Node, Bar) : bar(Node, Bar).

%! short_by_estimate: with all its samples, the rate of {Node} is put at {Estimate}, below its bar of {Bar}
pools_to(Node, short) :-
    full(Node), rate(Node, _, Estimate), bar(Node, Bar), not rate_passes(Node), not rate_fails(Node).

%= rate_open(Node, Goal, Bar): the rate of {Node} is not shown to reach {Bar}, the bar of {Goal}

%! rate_open: the rate of {Node} is not shown to reach {Bar}, the bar of {Goal}
rate_open(Node, Goal, Bar) :-
    rate(Node, _, _), judged_by(Node, Goal, success), minimum(Goal, Bar), not clears(Node, Bar).

%! rate_misses_goal: the rate of {Node} misses {Bar}, the bar of {Goal}
goal_missed(Node, Goal) :- rate_open(Node, Goal, Bar), stays_under(Node, Bar).

%! rate_misses_goal_at_limit: with all its samples, the rate of {Node} misses {Bar}, the bar of {Goal}
goal_missed(Node, Goal) :- rate_open(Node, Goal, Bar), full(Node).

%! needs_more_successes: {Node} needs more samples for {Goal}
goal_unmeasured(Node, Goal) :- rate_open(Node, Goal, _), not goal_missed(Node, Goal).

%= settled_by_limit(Node): {Node} was settled only because it has all its samples
%= surely_settled(Node): the posterior of {Node} settles it

%! settled_above: {Node} surely passes
surely_settled(Node) :- bar(Node, Bar), surely_clears(Node, Bar).

%! settled_between: {Node} surely falls short
surely_settled(Node) :- bar(Node, _), stays_under(Node, Bar) : bar(Node, Bar).

%! settled_below: {Node} surely fails
surely_settled(Node) :- bar(Node, _), surely_fails(Node, Bar) : bar(Node, Bar).

%! settled_by_limit: {Node} was settled only because it has all its samples
settled_by_limit(Node) :- bar(Node, _), full(Node), not surely_settled(Node).

% --- The depth is the greatest from which the samples still agree with the verdict

%= holds_at(Node, Depth): the verdict of {Node} holds at depth {Depth}
%= deep_pass(Node, Depth): from depth {Depth} on, the rate of {Node} passes
%= deep_failure(Node, Depth): from depth {Depth} on, the rate of {Node} fails

%! holds_at_shallowest: the shallowest sample of {Node} is at depth {Depth}
holds_at(Node, Depth) :- samples_taken(Node, _), Depth = #min { Each : result(Node, _, Each) }.

%! deep_pass: from depth {Depth} on, {Node} succeeded at a rate of {Observed}
deep_pass(Node, Depth) :- rate_from(Node, Depth, Observed), bar(Node, Bar), at_most(Bar, Observed).

%! deep_failure: from depth {Depth} on, {Node} succeeded at a rate of {Observed}
deep_failure(Node, Depth) :-
    rate_from(Node, Depth, Observed), below(Observed, Rate) : bar(Node, Bar), failing_rate(Bar, Rate).

%! pass_holds_deep: {Node} passes at depth {Depth} too
holds_at(Node, Depth) :- pools_to(Node, passed), deep_pass(Node, Depth).

%! failure_holds_deep: {Node} fails at depth {Depth} too
holds_at(Node, Depth) :- pools_to(Node, failed), deep_failure(Node, Depth).

%! shortfall_holds_deep: {Node} falls short at depth {Depth} too
holds_at(Node, Depth) :-
    pools_to(Node, short), rate_from(Node, Depth, _),
    not deep_pass(Node, Depth), not deep_failure(Node, Depth).

%! samples_decide: the samples of {Node} read {Verdict} at depth {Depth}
adds_up_to(Node, Verdict, Depth) :-
    pools_to(Node, Verdict), Depth = #max { Each : holds_at(Node, Each) }.

%! samples_undecided: {Node} has {Count} samples, which do not settle it
adds_up_to(Node, sampling, Depth) :-
    samples_taken(Node, Count), not pools_to(Node, _), Depth = #max { Each : result(Node, _, Each) }.

% --- The runs of a flaky diagnosis are only counted, unless some other goal judges the node too

%= draws(Node, Depth): the results of {Node} are draws in the diagnosis of a flaky failure
#defined draws/2.

%! draws_settle_nothing: the failure is flaky, so the runs of {Node} neither refute nor confirm it
adds_up_to(Node, sampling, Depth) :- draws(Node, Depth).
