% A confirmation lapses when the code moves.
%
% hypotree flags a pass as stale once another git commit is checked out, but goes on believing
% it. With these rules it is put under review and offered again. Passing again, or going back
% to the old commit, restores it. Tag a claim "timeless" if it does not depend on the code.

%! code_moved: {Node} passed at another commit, so it needs a fresh test
doubt(Node, code_moved) :- stale(Node), confirmed(Node), not tag(Node, "timeless").

%! rests_on_stale: {Node} is verified, but its premise {Premise} passed at another commit
warn(Node, rests_on_stale) :-
    status(Node, verified), depends(Node, Premise), doubt(Premise, code_moved), not goal(Node).
