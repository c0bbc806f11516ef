% A claim tagged "replicate" needs two independent confirmations.
%
% After one pass it is NEEDS_REVISION, so it is offered again and whatever depends on it waits.
% Two passes are independent when different people or agents recorded them (HYPOTREE_AGENT
% names the author). To ask for two commits or machines instead, read context for author.

%= replicated(Node): two authors have seen {Node} pass

% #count counts the different values before the colon: here, authors.
%! replicated: {Node} passed for at least two authors
replicated(Node) :-
    passed(Node, _),
    2 <= #count { Author : reading(Node, Result, passed, _), author(Result, Author) }.

% confirmed, unlike passed, also catches an answer that was only deduced.
%! not_replicated: {Node} must be confirmed by two authors, and is not yet
doubt(Node, not_replicated) :- tag(Node, "replicate"), confirmed(Node), not replicated(Node).
