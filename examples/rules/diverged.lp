% If one learning rate diverged, every higher one is dead.
%
% The rates are answers to one question, each with the parameter lr. Say how a run failed in its
% notes: hypotree record lr=0.001 fail -m "loss diverged"

%! diverges: the rate {Rate} is above {Bad}, which diverged
prune(Node, diverges) :-
    reading(Other, Id, failed, _), mentions(Id, "diverged"), failed(Other, _),
    answer(Other, Question), answer(Node, Question),
    param(Other, "lr", Bad), param(Node, "lr", Rate), Rate > Bad.
