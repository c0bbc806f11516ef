% What is read back from a solve. The first argument of each is the node it is stored with.
% UNTESTED is not shown: it is what most nodes are, and every shown atom costs time.

#show.
#show believed(Node, invalidated, Why) : status(Node, invalidated), refute(Node, Why).
#show believed(Node, pruned, Why) : status(Node, pruned), prune(Node, Why).
#show believed(Node, needs_revision, Why) : status(Node, needs_revision), doubt(Node, Why).
#show believed(Node, verified, Why) : status(Node, verified), confirm(Node, Why).
#show believed(Node, verified, met) : status(Node, verified), met(Node).
#show believed(Node, exhausted, Why) : status(Node, exhausted), retire(Node, Why).
#show believed(Node, blocked, keeps_erroring) : status(Node, blocked).
#show believed(Node, in_progress, sampling) : status(Node, in_progress).
#show believed(Node, Status, override) : status(Node, Status), override(Node, Status).

% Of several reasons for one status, a node's own results are named first, and then an override.
% The others follow in the order of the alphabet.
#show precedence((passed; failed; fell_short; maybe_short; measured; contested; baseline), 1).
#show precedence(override, 2).

#show offered/2.
#show last_resort/2.
#show combination/1.
#show trial/1.
#show conflict/2.
#show suspect/2.
#show culprit/2.
#show unresolved/1.
#show interaction/1.
#show open_conflict/1.
#show lead/3.
#show cause/2.
#show shows_cause/2.
#show rules_out/2.
#show unanswerable/1.
#show unreachable/1.
#show reopened(Answer) : reopened(Question), answer(Answer, Question).
#show discounted/3.
#show relies_on/2.
#show ruled_out_by/2.
#show missed/2.
#show unmeasured/2.
#show breaks/5.
#show unchecked/3.
#show reference/2.
#show gained(Node, Other, Gain) : reference(Node, Other), gain(Node, Other, 1, Gain, _), wins(Node, Other, 1).
#show gained(Node, Other, Gain) : reference(Node, Other), gain(Node, Other, 1, Gain, _), loses(Node, Other, 1).
#show gained(Node, Other, Gain) : reference(Node, Other), gain(Node, Other, 2, Gain, _),
    not wins(Node, Other, 1), not loses(Node, Other, 1).
#show undecided/2.
#show waits_for_other/2.
#show awaits_limit/4.
#show usable/1.
#show stuck/1.
#show withhold/2.
#show prefer/2.
#show incompatible/3.
#show warn/2.

% All that the rules for a goal read about its parents; see stand_ins.lp.
#show tells(Parent, Goal, depends) : goal(Goal), depends(Goal, Parent).
#show tells(Parent, Goal, alternative) : goal(Goal), alternative(Goal, Parent).
#show tells(Parent, Goal, refines) : goal(Goal), refines(Goal, Parent).
#show tells(Parent, Goal, dead) : goal(Goal), refines(Goal, Parent), dead(Parent).
#show tells(Parent, Goal, dead) : feeds(Parent, Goal), dead(Parent).
#show tells(Parent, Goal, out) : feeds(Parent, Goal), out(Parent).
#show tells(Parent, Goal, out) : feeds(Parent, Goal), missed(Parent, Goal).
#show tells(Parent, Goal, unanswerable) : feeds(Parent, Goal), unanswerable(Parent).
#show tells(Parent, Goal, delivers) : delivers(Parent, Goal).
#show tells(Answer, Goal, searched) : searches(Goal, Question), answer(Answer, Question).
#show tells(Answer, Goal, starves) : starves(Answer, Goal).
#show tells(Candidate, Goal, candidate) : candidate(Candidate, Goal).
#show tells(Candidate, Goal, reaches) : reaches(Candidate, Goal).
#show tells(Node, Goal, compared) : baseline(Node, Goal).
#show tells(Node, Goal, compared) : change(Node, Goal, _).

% The members of a failure, and their rivals, are only ever solved with their whole component.
implicated(Member) :- in_failure(Member).
implicated_question(Question) :- in_failure(Member), answer(Member, Question).
implicated(Rival) :- implicated_question(Question), answer(Rival, Question).

% All that the rules for a hypothesis read about its parents, beside their facts and status, and
% about its children; see boundary.lp.
#show shows(Node, ungrounded) : verified(Node), not grounded(Node).
#show shows(Node, last_standing) : last_standing(Node).
#show shows(Node, worked_within(Depth)) : worked_within(Node, Depth).
#show shows(Node, proven) : proven_together(Node), implicated(Node).
#show shows(Node, implicated) : implicated(Node).
#show tells(Child, Parent, worked(Depth)) :
    worked(Child, Depth), depends(Child, Parent), not goal(Child), not implicated(Parent).
#show tells(Child, Parent, proves) :
    passed(Child, _), combination(Child), not dead(Child), uses_answer(Child, Parent),
    not implicated(Parent).
#show tells(Child, Parent, blames(Depth)) :
    blames(Child, Parent), failed(Child, Depth), not combination(Child), not goal(Child).
#show tells(Child, Parent, refinement_passed) :
    refines(Child, Parent), passed(Child, _), not goal(Child).
#show tells(Child, Parent, disappointed) :
    disappointed(Child), depends(Child, Parent), not implicated(Parent).

% Rules compare these with nodes that are no neighbours, so their whole component is solved.
#show shows(Node, far_reaching) : failed(Node, _), combination(Node).
#show shows(Node, far_reaching) : check(Node).
#show shows(Node, far_reaching) : baseline(Node, _).
#show shows(Node, far_reaching) : change(Node, _, _).

% A run bears on a failure if it has all but one of its members, or all that it is thought to need.
#show failure(Node) : failed(Node, _), combination(Node).
#show thought_to_need(Failure, Member) : needed(Failure, Member), not contradicted(Failure).
