% If batch size 64 runs out of memory, so does every larger one.
%
% The sizes are answers to one question, each with the parameter batch_size. Say that a
% failure was for lack of memory with a metric: hypotree record batch_size=64 fail --metric oom=1

%= out_of_memory(Node, Size): {Node} ran out of memory at batch size {Size}

%! out_of_memory: {Node} ran out of memory at batch size {Size}
out_of_memory(Node, Size) :-
    failed(Node, _), value(Node, "oom", Flag), Flag > 0, param(Node, "batch_size", Size).

% A size such as "auto" is not a number, so it is left alone, with a warning.
% A size that was seen to pass is spared: a measurement beats this rule of thumb.
%! too_large: {Node} cannot fit, as batch size {Limit} already runs out of memory
prune(Node, too_large) :-
    out_of_memory(Smaller, Limit), answer(Smaller, Question), answer(Node, Question),
    param(Node, "batch_size", Size), Size > Limit, not passed(Node, _).
