% A change is accepted only if it beats the baseline by 2%.
%
% Tag each change "change", and record its throughput and that of the node "baseline":
% hypotree record NODE pass --metric rps=1250.5

%! no_gain: {Node} reached {Rate}, which is not 2% above the baseline's {Base}
refute(Node, no_gain) :-
    tag(Node, "change"), value(Node, "rps", Rate), value("baseline", "rps", Base),
    Rate < Base * 1.02.
