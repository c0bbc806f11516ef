% When something that rests on several premises fails, they cannot all hold. These rules
% find the one at fault. They read results and never statuses, because a conviction
% prunes the very combination that justified it.

%= uses_answer(Node, Answer): {Node} depends on the answer {Answer}
%= combination(Node): {Node} is a combination, with no claim of its own

%! uses_answer: {Node} depends on the answer {Answer}
uses_answer(Node, Answer) :- depends(Node, Answer), answer(Answer, _), not goal(Node).

%! combines_answers: {Node} is a combination, as it joins two or more answers
combination(Node) :-
    uses_answer(Node, _), not own_claim(Node), not trial(Node),
    2 <= #count { Answer : uses_answer(Node, Answer) }.

%! composed_of_members: {Node} is a combination
combination(Node) :- composed(Node), not own_claim(Node).

%= conflict(Failure, Depth): the premises of {Failure} cannot all hold at depth {Depth}
%= worked_within(Premise, Depth): something that depends on {Premise} worked at depth {Depth}
%= cleared(Failure, Premise): {Premise} is cleared of the failure of {Failure}
%= suspect(Failure, Premise): {Premise} may be why {Failure} failed

%! conflict: {Failure} failed, so its premises cannot all hold
conflict(Failure, Depth) :-
    failed(Failure, Depth), not trial(Failure),
    2 <= #count { Premise : depends(Failure, Premise) }.

%! worked_within: {Premise} was part of {Other}, which worked at depth {Depth}
worked_within(Premise, Depth) :- depends(Other, Premise), worked(Other, Depth).

%! cleared: {Premise} is cleared, as it worked elsewhere at least as deep as {Failure} failed
cleared(Failure, Premise) :-
    failed(Failure, Depth), depends(Failure, Premise),
    worked_within(Premise, OtherDepth), OtherDepth >= Depth.

%! suspect: {Premise} may be why {Failure} failed
suspect(Failure, Premise) :-
    conflict(Failure, _), depends(Failure, Premise), not cleared(Failure, Premise).

%= has_failed_member(Failure): a member of {Failure} failed on its own
%= sole_suspect(Failure, Member): {Member} is the only suspect left in {Failure}
%= swapped_out(Failure, Member): {Failure} works with {Member} swapped out

%! has_failed_member: {Member} failed on its own, which accounts for {Failure}
has_failed_member(Failure) :- conflict(Failure, _), depends(Failure, Member), failed(Member, _).

%! sole_suspect: {Member} is the only suspect left in the combination {Failure}
sole_suspect(Failure, Member) :-
    combination(Failure), suspect(Failure, Member), not has_failed_member(Failure),
    1 = #count { Suspect : suspect(Failure, Suspect) }.

% The others must have worked together. That each worked somewhere is not enough: two of
% them may clash, with this member a bystander. Shared keeps the search for a swap to the
% combinations that have a member in common with the failure.
%! swapped_out: {Failure} failed with {Member}, and its other members worked without it in {Swap}
swapped_out(Failure, Member) :-
    sole_suspect(Failure, Member), failed(Failure, Depth),
    depends(Failure, Shared), Shared != Member, depends(Swap, Shared),
    combination(Swap), worked(Swap, SwapDepth), SwapDepth >= Depth,
    depends(Swap, Other) : depends(Failure, Other), Other != Member.

% One swap shows that the failure goes away without a member, not that the member fails anywhere
% else. Where one answer is right, that is enough. A setting may only clash with its company, so it
% must fail in other company too.

%= culprit(Failure, Member): {Member} is taken to be why {Failure} failed
%= replaceable(Member): {Member} has a rival that has not failed
%= same_company(Failure, Other, Member): {Failure} and {Other} share more than {Member}

%! culprit: {Member} is taken to be why {Failure} failed
culprit(Failure, Member) :- swapped_out(Failure, Member), not untestable(Member).

%! culprit_twice: the setting {Member} is the only suspect in {Failure}, and in other company in {Other}
culprit(Failure, Member) :-
    swapped_out(Failure, Member), untestable(Member),
    sole_suspect(Other, Member), Other != Failure, not same_company(Failure, Other, Member).

%! replaceable: {Member} has a rival that has not failed
replaceable(Member) :-
    sole_suspect(Failure, _), depends(Failure, Member), answer(Member, Question),
    2 <= #count { Answer : answer(Answer, Question), not failed(Answer, _) }.

%! same_company: {Failure} and {Other} both hold {Shared}, which could be swapped
same_company(Failure, Other, Member) :-
    swapped_out(Failure, Member), untestable(Member), sole_suspect(Other, Member),
    depends(Failure, Shared), Shared != Member, depends(Other, Shared), replaceable(Shared).

%! convicted: {Member} is convicted of breaking {Failure}, by default: it is cleared if it works elsewhere
refute(Member, convicted) :- culprit(Failure, Member), not override(Member, _).
