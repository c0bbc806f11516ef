% A goal that asks for an explanation is met once one is likely enough. Python supplies the odds,
% after the hypotheses have been solved. Each chance is given as text, and in billionths.

%= likeliest(Goal, Explanation, Chance, Billionths): the likeliest explanation for {Goal} is {Explanation}, at {Chance}
#defined likeliest/4.
%= asks_for(Goal, Confidence, Billionths): {Goal} asks for a confidence of {Confidence}
#defined asks_for/3.
%= results_weighed(Goal, Count): the number of results that bear on {Goal} is {Count}
#defined results_weighed/2.
%= contradictory(Goal): the results that bear on {Goal} contradict each other
#defined contradictory/1.

%! met_by_odds: {Explanation} is {Chance} likely, if the priors and forecasts are right, and {Goal} asks for {Confidence}
met(Goal) :-
    goal(Goal), likeliest(Goal, Explanation, Chance, Billionths), asks_for(Goal, Confidence, Needed),
    Billionths >= Needed, results_weighed(Goal, Count), Count >= 1, not contradictory(Goal),
    not about_flakiness(Goal), delivers(Premise, Goal) : depends(Goal, Premise).

% --- A goal with a good and a bad configuration is met by a cause of the difference

%= failures_alone(Goal, Count): the number of failures with only the likeliest cause for {Goal} is {Count}
#defined failures_alone/2.
%= shown(Goal, Cause): between the two configurations of {Goal}, a run failed with {Cause}, and worked with any one of those undone
#defined shown/2.

%= about_flakiness(Goal): {Goal} is about a flaky failure
#defined about_flakiness/1.

% Where two causes share a member, the odds favour that member alone. But it never fails alone.
%! met_by_likely_cause: {Cause} is {Chance} likely to cause the flaky failure, and was seen to fail alone; {Goal} asks for {Confidence}
met(Goal) :-
    goal(Goal), likeliest(Goal, Cause, Chance, Billionths), asks_for(Goal, Confidence, Needed),
    Billionths >= Needed, failures_alone(Goal, Failures), Failures >= 1, results_weighed(Goal, _),
    delivers(Premise, Goal) : depends(Goal, Premise).

%! met_by_shown_cause: {Cause} is deduced to be a cause, taking each result as repeatable
met(Goal) :-
    goal(Goal), shown(Goal, Cause), results_weighed(Goal, _),
    delivers(Premise, Goal) : depends(Goal, Premise).
