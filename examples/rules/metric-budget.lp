% A result that is over budget refutes its hypothesis, even if the test passed.
%
% Record the measurement with the result: hypotree record NODE pass --metric latency_ms=180

%= budget(Metric, Limit): the budget for {Metric} is {Limit}

% Your budgets, one a line, as whole numbers. A rule with no conditions is simply a fact.
%! latency_budget: the budget for latency_ms is 200
budget("latency_ms", 200).
%! memory_budget: the budget for memory_mb is 512
budget("memory_mb", 512).

% Rules know only whole numbers, so a metric arrives in thousandths: 180.5 as 180500.
%! over_budget: {Node} is over its budget of {Limit} for {Metric}
refute(Node, over_budget) :-
    metric(Node, Metric, Thousandths), budget(Metric, Limit), Thousandths > Limit * 1000.

%! near_budget: {Node} uses over 90% of its budget of {Limit} for {Metric}
warn(Node, near_budget) :-
    metric(Node, Metric, Thousandths), budget(Metric, Limit),
    Thousandths > Limit * 900, not dead(Node).
