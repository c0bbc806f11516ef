% A cause is a set of members that fails in two companies with nothing else in common, where each
% member was seen to be needed: the same run worked with just that one swapped or left out.
% That it fails in any other company too is an assumption, which one run that works withdraws.

%= in_failure(Member): {Member} is part of a combination that failed
%= ran_with(Run, Member): {Run} was tested with {Member}

%! in_failure: {Member} is part of {Failure}, which failed
in_failure(Member) :- failed(Failure, _), combination(Failure), depends(Failure, Member).

%= beside_failure(Run): {Run} has a result, and a member in common with a failure

%! beside_failure: {Run} has a result, and shares {Member} with a failure
beside_failure(Run) :- in_failure(Member), depends(Run, Member), combination(Run), observed(Run, _).

%! ran_together: {Run} was tested with {Member}
ran_with(Run, Member) :- depends(Run, Member), beside_failure(Run).

%! ran_alone: {Member} was tested alone
ran_with(Member, Member) :- observed(Member, _), in_failure(Member), not combination(Member).

% --- Runs that are one member apart
%
% Comparing every failure with every pass is too slow. So each member gets an arbitrary number,
% and only runs whose sums agree but for one member are compared. The numbers decide nothing.

%= member_hash(Member, Hash): {Member} has the number {Hash}
%= run_hash(Run, Sum): the numbers of the members of {Run} add up to {Sum}
%= rest_hash(Run, Question, Sum): without its answer to {Question}, {Run} adds up to {Sum}
%= drop_hash(Failure, Sum): without one of its members, {Failure} adds up to {Sum}
%= near(Failure, Run): {Run} worked, and may be {Failure} with one member changed

%! member_hash: {Member} has the number {Hash}
member_hash(Member, Hash) :-
    ran_with(_, Member),
    Sum = #sum {
        (Id \ 32749 + 181) ** 2 \ 32749, Run : ran_with(Run, Member), observed(Run, (_, _, Id))
    },
    Hash = (Sum \ 32749 + 181) ** 2 \ 65521.

%! run_hash: the numbers of the members of {Run} add up to {Sum}
run_hash(Run, Sum) :-
    ran_with(Run, _), Sum = #sum { Hash, Member : ran_with(Run, Member), member_hash(Member, Hash) }.

%! rest_hash: without its answer to {Question}, {Run} has another sum
rest_hash(Run, Question, Sum - Hash) :-
    run_hash(Run, Sum), ran_with(Run, Member), member_hash(Member, Hash), answer(Member, Question).

%! near_by_swap: {Run} may be {Failure} with another answer to {Question}
near(Failure, Run) :-
    failed(Failure, _), rest_hash(Failure, Question, Rest), rest_hash(Run, Question, Rest),
    worked(Run, _).

% This is a rule of its own, or clingo pairs each member to drop with each shared member below.
%! drop_hash: without {Member}, {Failure} has another sum
drop_hash(Failure, Sum - Hash) :-
    failed(Failure, _), run_hash(Failure, Sum), ran_with(Failure, Member), member_hash(Member, Hash).

% The shared member keeps the rule within one part of the graph.
%! near_by_drop: {Run} may be {Failure} with one member left out
near(Failure, Run) :-
    drop_hash(Failure, Rest), run_hash(Run, Rest), worked(Run, _),
    ran_with(Run, Shared), ran_with(Failure, Shared).

%= taken_out(Failure, Run, Member): {Failure} has {Member}, and {Run} does not
%= put_in(Failure, Run, Rival): {Run} has {Rival} in place of a member of {Failure}
%= only_lacks(Run, Failure, Member): {Run} has every member of {Failure} but {Member}
%= needed(Failure, Member): {Failure} was seen to work without {Member}

%! taken_out: {Failure} has {Member}, and {Run} does not
taken_out(Failure, Run, Member) :-
    ran_with(Failure, Member), not ran_with(Run, Member), near(Failure, Run).

%! put_in: {Run} has {Rival} in place of {Member}
put_in(Failure, Run, Rival) :-
    taken_out(Failure, Run, Member), answer(Member, Question), answer(Rival, Question),
    ran_with(Run, Rival).

%! only_lacks: {Run} has every member of {Failure} but {Member}
only_lacks(Run, Failure, Member) :-
    taken_out(Failure, Run, Member), 1 = #count { Other : taken_out(Failure, Run, Other) }.

% Any further member of the run might have masked the failure.
%! needed: {Failure} failed, and {Run}, which differs only in {Member}, worked
needed(Failure, Member) :-
    failed(Failure, Depth), worked(Run, RunDepth), RunDepth >= Depth,
    only_lacks(Run, Failure, Member),
    put_in(Failure, Run, Extra) : ran_with(Run, Extra), not ran_with(Failure, Extra).

%! needed_alone: {Member} failed with nothing beside it
needed(Member, Member) :- failed(Member, _), ran_with(Member, Member).

% --- The needed members are a lead once they fail in other company too

%= first_needed(Failure, Member): {Member} is the first by name that {Failure} needs
%= repeats(Other, Failure): {Other} holds every member that {Failure} needs
%= contradicted(Failure): the members that {Failure} needs have also worked together
%= overlaps(Other, Failure): {Other} shares more with {Failure} than the members that it needs
%= fails_apart(Other, Failure): the members that {Failure} needs also fail in {Other}
%= vouches_for(Other, Member): {Other} fails apart from a run that needs {Member}
%= made_for(Other, Rival): {Other} only varies what {Rival} shows
%= confounded(Other, Failure): {Other} may have failed for another reason than {Failure} did
%= seems_enough(Failure, Depth): the members that {Failure} needs seem to be enough to fail

%! first_needed: {Member} is the first by name that {Failure} needs
first_needed(Failure, Member) :-
    needed(Failure, Member), Member <= Other : needed(Failure, Other).

%! repeats: {Other} holds every member that {Failure} needs
repeats(Other, Failure) :-
    first_needed(Failure, First), ran_with(Other, First),
    ran_with(Other, Member) : needed(Failure, Member).

%! worked_after_all: {Run} holds every member that {Failure} needs, and worked
contradicted(Failure) :-
    failed(Failure, Depth), repeats(Run, Failure), worked(Run, RunDepth), RunDepth >= Depth.

%! looks_flaky: {Run} holds {Member}, and both passed and failed
contradicted(Failure) :- needed(Failure, Member), ran_with(Run, Member), contested(Run, _).

%! overlaps: {Other} and {Failure} also share {Member}
overlaps(Other, Failure) :-
    repeats(Other, Failure), failed(Other, _), not contradicted(Failure),
    ran_with(Failure, Member), ran_with(Other, Member), not needed(Failure, Member).

% A failure that needs every one of its members stands apart from itself.
%! fails_apart: {Other} failed with the members that {Failure} needs, and has none of its others
fails_apart(Other, Failure) :-
    failed(Other, _), repeats(Other, Failure), not contradicted(Failure), not overlaps(Other, Failure).

%! vouches_for: {Other} fails apart from {Failure}, which needs {Member}
vouches_for(Other, Member) :- fails_apart(Other, Failure), needed(Failure, Member).

%! made_for: {Other} holds what {Rival} needs, in company that is not new
made_for(Other, Rival) :-
    fails_apart(_, Rival), repeats(Other, Rival), failed(Other, _),
    needed(Rival, Member), not vouches_for(Other, Member).

% A run that was made to narrow down one cause fails because of that one, and shows no other.
%! confounded: {Other} also holds the members that {Rival} needs
confounded(Other, Failure) :-
    fails_apart(Other, Failure), made_for(Other, Rival), not repeats(Failure, Rival).

%! seems_enough: the members that {Failure} needs also fail in {Other}
seems_enough(Failure, Depth) :-
    fails_apart(Other, Failure), not confounded(Other, Failure),
    failed(Failure, OwnDepth), failed(Other, OtherDepth), Depth = #min { OwnDepth; OtherDepth }.

%= repeated_lead(Failure): another failure gives the same lead as {Failure}, or a part of it
%= lead(Failure, Member, Depth): {Member} is part of the lead that {Failure} gives

%! repeated_lead: {Other} gives the same lead as {Failure}, or a part of it
repeated_lead(Failure) :-
    seems_enough(Failure, Depth), repeats(Failure, Other), seems_enough(Other, OtherDepth),
    observed(Failure, Time), observed(Other, OtherTime), (OtherDepth, OtherTime) < (Depth, Time),
    Other != Failure.

%! lead: {Member} is part of the lead that {Failure} gives
lead(Failure, Member, Depth) :-
    seems_enough(Failure, Depth), not repeated_lead(Failure), needed(Failure, Member).

% --- A lead is a cause once it is needed in two companies, with no other lead in them

%= undoes_lead(Rival): {Rival} can take the place of a member of a lead
%= witness(Other, Failure): {Other} failed with the lead of {Failure}, and needs a member of it
%= doubtful_witness(Other, Failure): {Other} does not show that the lead of {Failure} is enough
%= enough(Failure, Depth): the members that {Failure} needs are taken to be enough to fail

%! undoes_lead: {Rival} can take the place of {Member}, which is part of a lead
undoes_lead(Rival) :-
    lead(_, Member, _), answer(Member, Question), answer(Rival, Question), Rival != Member.

%! witness: {Other} failed with all that {Failure} needs, and worked without {Member}
witness(Other, Failure) :-
    seems_enough(Failure, _), needed(Failure, Member), needed(Other, Member), repeats(Other, Failure).

%! shares_company: {Other} and {Failure} both have {Member}, which may be part of the fault
doubtful_witness(Other, Failure) :-
    witness(Other, Failure), ran_with(Failure, Member),
    ran_with(Other, Member), not needed(Failure, Member), not undoes_lead(Member).

%! holds_another_lead: {Other} also holds the lead that {Rival} gives
doubtful_witness(Other, Failure) :-
    witness(Other, Failure), lead(Rival, _, _), repeats(Other, Rival), not repeats(Failure, Rival).

% A search varies everything at once, so two failures of one answer are often two separate clashes.
%! may_be_two_clashes: {Failure} needs only {Member}, which {Goal} searches, and which has not failed alone
doubtful_witness(Other, Failure) :-
    witness(Other, Failure), needed(Failure, Member), not failed(Member, _),
    answer(Member, Question), searches(Goal, Question),
    1 = #count { Needed : needed(Failure, Needed) }.

%! untried_alone: {Failure} needs only {Member}, which is its one member that was not tested alone
doubtful_witness(Other, Failure) :-
    witness(Other, Failure), needed(Failure, Member), not observed(Member, _),
    1 = #count { Needed : needed(Failure, Needed) },
    observed(Rest, _) : ran_with(Failure, Rest), Rest != Member.

%! enough: {Other} has no other member in common with {Failure} that could be at fault
enough(Failure, Depth) :-
    witness(Other, Failure), not doubtful_witness(Other, Failure), seems_enough(Failure, Depth).

%= repeated_cause(Failure): another failure shows the same cause as {Failure}, or a part of it
%= shows_cause(Failure, Depth): {Failure} shows a cause of failures at depth {Depth} or more
%= cause(Failure, Member): {Member} is part of the minimal cause that {Failure} shows
%= rules_out(Combination, Failure): {Combination} holds the cause that {Failure} shows

%! repeated_cause: {Other} shows the same cause as {Failure}, or a part of it
repeated_cause(Failure) :-
    enough(Failure, Depth), repeats(Failure, Other), enough(Other, OtherDepth),
    observed(Failure, Time), observed(Other, OtherTime), (OtherDepth, OtherTime) < (Depth, Time),
    Other != Failure.

%! shows_cause: the members that {Failure} needs are a minimal cause, assuming that they fail in any company
shows_cause(Failure, Depth) :-
    enough(Failure, Depth), not repeated_cause(Failure),
    needed(Failure, Member) : needed(Failure, Member).

%! cause: {Member} is part of the minimal cause that {Failure} shows
cause(Failure, Member) :- needed(Failure, Member), shows_cause(Failure, _).

%! accounts_for: {Combination} holds the cause that {Failure} shows, which accounts for its failure
rules_out(Combination, Failure) :-
    shows_cause(Failure, Depth), repeats(Combination, Failure),
    failed(Combination, OwnDepth), OwnDepth >= Depth.

%! predicts: {Combination} holds the cause that {Failure} shows, so it is expected to fail
rules_out(Combination, Failure) :-
    shows_cause(Failure, _), first_needed(Failure, First), depends(Combination, First),
    combination(Combination), not observed(Combination, _),
    depends(Combination, Member) : cause(Failure, Member).

% --- Which conflicts are open

%= open_conflict(Failure): nothing accounts for the failure of {Failure} yet

%! open_with_suspects: {Failure} still has suspects, and holds no known cause
open_conflict(Failure) :- unresolved(Failure), not rules_out(Failure, _).

%! open_clash: the members of {Failure} clash in an unknown way, and {Question} is not solved
open_conflict(Failure) :-
    interaction(Failure), not rules_out(Failure, _),
    depends(Failure, Member), answer(Member, Question), reopened(Question).
