% Once a question has its answer, the rivals are not worth an experiment.

%= shaken(Node): {Node} is under review for more than being a suspect in a combination
%= answered(Question): {Question} has a confirmed answer and is not reopened

% A suspect in a combination is narrowed down by swaps, and its rivals stay retired
% meanwhile. Any other doubt frees them.
%! shaken: {Node} is under review
shaken(Node) :- doubt(Node, Why), Why != suspected.

%! answered: {Answer} is the confirmed answer to {Question}
answered(Question) :-
    answer(Answer, Question), confirmed(Answer), not shaken(Answer), not reopened(Question),
    not together(Question).

%! rival_confirmed: {Rival} is not needed, as {Question} has its answer
retire(Rival, rival_confirmed) :-
    answer(Rival, Question), answered(Question), not confirmed(Rival), not override(Rival, _).
