% The subset-minimal sets of `size` assumptions that hold a suspect of every conflict.

{ faulty(Assumption) : suspect(_, Assumption) } = size.

:- suspect(Conflict, _), not faulty(Assumption) : suspect(Conflict, Assumption).

% A set is minimal when each of its members is alone in explaining some conflict.
explained_once(Conflict) :-
    suspect(Conflict, _), { faulty(Assumption) : suspect(Conflict, Assumption) } 1.
needed(Assumption) :- suspect(Conflict, Assumption), explained_once(Conflict).
:- faulty(Assumption), not needed(Assumption).

#show faulty/1.
