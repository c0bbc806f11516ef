% A result does not count if something that it assumes, such as "the timer is sound", was broken
% at the time. This file and the project's rules for discount are solved before all others, and
% they see every result that is not retracted.

%= assumes(Id, Assumption): result {Id} assumes {Assumption}
#defined assumes/2.
%= recorded(Node, Id, Time): {Node} has result {Id}
#defined recorded/3.
%= invalidated_by_hand(Node, Time): {Node} was set to INVALIDATED by hand
#defined invalidated_by_hand/2.
%= ruled_out_at(Node, Time): a clue rules out {Node}
#defined ruled_out_at/2.
%= left_verified(Id): the node of result {Id} stood as passed after it
#defined left_verified/1.

%= broke(Assumption, Time, Depth): {Assumption} failed at depth {Depth}
%= held(Assumption, Id, Time, Depth): {Assumption} passed at depth {Depth}, in result {Id}
%= shielded(Id, Assumption, Time): a pass of {Assumption} lies between result {Id} and that failure

%! assumption_failed: {Assumption} failed at depth {Depth}, in result {Id}
broke(Assumption, Time, Depth) :-
    assumes(_, Assumption), reading(Assumption, Id, failed, Depth), recorded(Assumption, Id, Time).

%! assumption_invalidated: {Assumption} was set to INVALIDATED by hand
broke(Assumption, Time, 0) :- invalidated_by_hand(Assumption, Time).

%! assumption_ruled_out: a clue rules out {Assumption}
broke(Assumption, Time, 0) :- ruled_out_at(Assumption, Time).

%! assumption_held: {Assumption} passed at depth {Depth}, in result {Id}
held(Assumption, Id, Time, Depth) :-
    assumes(_, Assumption), reading(Assumption, Id, passed, Depth), recorded(Assumption, Id, Time).

%! still_sound_after: {Assumption} still passed after result {Id}, as deep as it later failed
shielded(Id, Assumption, Broken) :-
    assumes(Id, Assumption), recorded(_, Id, Time), broke(Assumption, Broken, Depth),
    held(Assumption, _, Held, HeldDepth), Time < Held, Held < Broken, HeldDepth >= Depth.

%! mended_before: {Assumption} was mended, by result {Pass}, before result {Id}
shielded(Id, Assumption, Broken) :-
    assumes(Id, Assumption), recorded(_, Id, Time), broke(Assumption, Broken, _),
    held(Assumption, Pass, Held, _), Broken < Held, Held < Time, left_verified(Pass).

%! assumption_broke: result {Id} assumes {Assumption}, which failed with no pass between the two
discount(Id, assumption_failed) :-
    assumes(Id, Assumption), broke(Assumption, Broken, _), not shielded(Id, Assumption, Broken).
