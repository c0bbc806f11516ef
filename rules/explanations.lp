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
    goal(Goal), likeliest(Goal, Explanation, Chance, Has), asks_for(Goal, Confidence, Needs),
    Has >= Needs, results_weighed(Goal, Count), Count >= 1, not contradictory(Goal),
    delivers(Premise, Goal) : depends(Goal, Premise).
