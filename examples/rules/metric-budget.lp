% A result that is over budget refutes its hypothesis, even if the test passed.
%
% Record the measurement with the result: hypotree record NODE pass --metric latency_ms=180

%= budget(Metric, Limit): the budget for {Metric} is {Limit}

% Your budgets, one a line. A rule with no conditions is simply a fact.
%! latency_budget: the budget for latency_ms is 200
budget("latency_ms", 200).
%! memory_budget: the budget for memory_mb is 512
budget("memory_mb", 512).

%! over_budget: {Node} is over its budget of {Limit} for {Metric}
refute(Node, over_budget) :- value(Node, Metric, Used), budget(Metric, Limit), Used > Limit.

%! near_budget: {Node} uses over 90% of its budget of {Limit} for {Metric}
warn(Node, near_budget) :-
    value(Node, Metric, Used), budget(Metric, Limit), Used > Limit * 0.9, not dead(Node).
