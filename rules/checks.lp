% What a clue, or the outcome of a check, makes certain. Everything less than certain only moves
% the odds, and no rule gives a hypothesis a status for its odds.
%
% An explanation is a set of true hypotheses, with at most one answer to each exclusive question.

%= check(Node): {Node} is a check or a clue, and no hypothesis
#defined check/1.
%= clue(Node): {Node} is a clue
#defined clue/1.
%= repeatable(Check): each result of {Check} is a new draw
#defined repeatable/1.
%= outcome(Check, Id, Outcome, Time): {Check} has the outcome {Outcome}
#defined outcome/4.
%= excludes(Clue, Node): {Clue} rules out {Node}
#defined excludes/2.
%= forbids(Check, Outcome, Node): {Check} is forecast never to give {Outcome} because of {Node}
#defined forbids/3.
%= allows(Check, Outcome, Node): {Check} may give {Outcome} because of {Node}
#defined allows/3.
%= forbids_otherwise(Check, Outcome): {Check} is forecast never to give {Outcome} unless a hypothesis that it names is true
#defined forbids_otherwise/2.
%= any_suffices(Check, Outcome): one true hypothesis is enough for {Check} to give {Outcome}
#defined any_suffices/2.
%= restarted(Node, Time): {Node} was given a status by hand, or a result that supersedes all before it
#defined restarted/2.

% --- The check itself

%! seen: {Check} has its outcome
retire(Check, seen) :- outcome(Check, _, _, _), not repeatable(Check), not clue(Check).

%! may_be_repeated: {Check} has an outcome, and can be run again
started(Check) :- outcome(Check, _, _, _), repeatable(Check).

%! clues_are_not_tested: {Clue} is a clue, and there is nothing to run
unavailable(Clue) :- clue(Clue).

% --- What is refuted

%= names(Check, Outcome, Node): {Check} has a forecast of {Outcome} for {Node}
%= is_about(Check, Outcome, Question): {Check} has a forecast of {Outcome} for an answer to {Question}
%= needs_a_source(Check, Outcome): {Check} can give {Outcome} only because of a hypothesis that it names
%= never_gives(Check, Outcome, Node): {Node} would not make {Check} give {Outcome}
%= source_in(Check, Outcome, Question): an answer to the exclusive question {Question} may make {Check} give {Outcome}
%= free_source(Check, Outcome): a hypothesis that has no rival may make {Check} give {Outcome}
%= helped(Check, Outcome, Node): something else that can hold beside {Node} may make {Check} give {Outcome}
%= exclusive_answer(Node, Question): {Node} is an answer to {Question}, of which only one is true
%= impossible_with(Check, Outcome, Node): {Check} cannot give {Outcome} if {Node} is true
%= lapsed(Node, Id): {Node} was set by hand or superseded after result {Id}
%= ruled_out_by(Node, Id): result {Id} rules out {Node}

%! names_as_forbidding: {Check} has a forecast for {Node}
names(Check, Outcome, Node) :- forbids(Check, Outcome, Node).

%! names_as_allowing: {Check} has a forecast for {Node}
names(Check, Outcome, Node) :- allows(Check, Outcome, Node).

%! is_about: {Check} has a forecast for {Node}, which answers {Question}
is_about(Check, Outcome, Question) :- names(Check, Outcome, Node), answer(Node, Question).

%! never_otherwise: {Check} can give {Outcome} only because of a hypothesis that it names
needs_a_source(Check, Outcome) :- forbids_otherwise(Check, Outcome).

%! never_by_forecast: {Node} would not make {Check} give {Outcome}
never_gives(Check, Outcome, Node) :- forbids(Check, Outcome, Node), node(Node).

%! names_every_answer: {Check} has a forecast for every answer to {Question}, of which one must be right
needs_a_source(Check, Outcome) :-
    is_about(Check, Outcome, Question), closed(Question),
    names(Check, Outcome, Answer) : answer(Answer, Question).

%! never_as_unnamed: {Check} does not name {Node}, so that would not make it give {Outcome}
never_gives(Check, Outcome, Node) :-
    needs_a_source(Check, Outcome), is_about(Check, Outcome, Question), answer(Node, Question),
    not names(Check, Outcome, Node).

%! exclusive_answer: {Node} answers {Question}, and only one answer to that is true
exclusive_answer(Node, Question) :-
    allows(_, _, Node), answer(Node, Question), not together(Question).

%! source_in: {Source}, which answers {Question}, may make {Check} give {Outcome}
source_in(Check, Outcome, Question) :-
    allows(Check, Outcome, Source), exclusive_answer(Source, Question).

%! free_source: {Source} may make {Check} give {Outcome}
free_source(Check, Outcome) :-
    allows(Check, Outcome, Source), node(Source), not exclusive_answer(Source, _).

%! helped_by_another_question: an answer to {Question} may make {Check} give {Outcome}
helped(Check, Outcome, Node) :-
    never_gives(Check, Outcome, Node), source_in(Check, Outcome, Question),
    not answer(Node, Question).

%! prevents: {Node} would keep {Check} from giving {Outcome}
impossible_with(Check, Outcome, Node) :-
    forbids(Check, Outcome, Node), node(Node), not any_suffices(Check, Outcome).

%! has_no_help: neither {Node} nor anything that can hold beside it would make {Check} give {Outcome}
impossible_with(Check, Outcome, Node) :-
    never_gives(Check, Outcome, Node), not helped(Check, Outcome, Node),
    not free_source(Check, Outcome).

%= speaks_of(Check, Node): {Check} has something to say about {Node}

%! speaks_as_clue: {Check} rules out {Node}
speaks_of(Check, Node) :- excludes(Check, Node).

%! speaks_by_forecast: {Check} has a forecast for {Node}
speaks_of(Check, Node) :- names(Check, _, Node).

%! speaks_of_unnamed: {Check} has a forecast that covers {Node}
speaks_of(Check, Node) :- never_gives(Check, _, Node).

%! lapsed: {Node} was given a status by hand, or a superseding result, after result {Id}
lapsed(Node, Id) :-
    restarted(Node, Restart), speaks_of(Check, Node), outcome(Check, Id, _, Time), Time < Restart.

%! ruled_out_by_clue: result {Id} rules out {Node}
ruled_out_by(Node, Id) :-
    outcome(Clue, Id, _, _), excludes(Clue, Node), node(Node), not lapsed(Node, Id).

%! ruled_out_by_outcome: {Check} gave {Outcome}, which by its forecasts cannot happen if {Node} is true
ruled_out_by(Node, Id) :-
    outcome(Check, Id, Outcome, _), impossible_with(Check, Outcome, Node), not lapsed(Node, Id).

%! ruled_out: {Node} is ruled out by an observation
refute(Node, ruled_out) :- ruled_out_by(Node, _).

% --- What is confirmed

%= living_source(Check, Outcome, Node): {Node} is alive, and may make {Check} give {Outcome}
%= had_a_source(Check, Outcome): {Check} gave {Outcome} because of a hypothesis that it names

%! living_source: {Node} is alive, and may make {Check} give {Outcome}
living_source(Check, Outcome, Node) :- allows(Check, Outcome, Node), node(Node), not dead(Node).

%! source_by_forecast: {Check} can give {Outcome} only because of a hypothesis that it names
had_a_source(Check, Outcome) :- forbids_otherwise(Check, Outcome).

%! source_by_elimination: {Check} names every living answer to {Question}, of which one is right if the list is complete
had_a_source(Check, Outcome) :-
    is_about(Check, Outcome, Question), closed(Question), not dead_question(Question),
    names(Check, Outcome, Answer) : answer(Answer, Question), not dead(Answer).

%! only_source: {Check} gave {Outcome}, and by its forecasts only {Node} is left to account for that
confirm(Node, only_source) :-
    outcome(Check, Id, Outcome, _), had_a_source(Check, Outcome),
    living_source(Check, Outcome, Node), not lapsed(Node, Id),
    1 = #count { Source : living_source(Check, Outcome, Source) }.
