% This project's own rules. Every .lp file in this folder is added to the built-in rules,
% and a saved edit takes effect with the next command.
%
% A rule is a conclusion, ":-" (read it as "if"), conditions joined by commas, and a full stop.
% Capitalised words are variables, _ is "anything", and ids and tags go in "double quotes".
% The "%!" line above a rule names it, and gives the sentence that `hypotree why` shows.

%! parked: {Node} is parked, so it is not handed out for a test
withhold(Node, parked) :- tag(Node, "parked").

% Conditions can read these, among others. Put `not` before one to ask for its absence.
%   tag(Node, "gpu")    param(Node, "batch_size", Size)    depends(Child, Parent)
%   passed(Node, _)     failed(Node, _)                    value(Node, "ms", Time)
%   dead(Node)          confirmed(Node)                    answer(Node, Question)
% Numbers are exact, and are written as they are: Time > 1.5, or Rate < 1e-4.
%
% Conclusions take a node, and a reason of your choice in lower case:
%   refute, prune, confirm, doubt, retire     set its status
%   withhold, prefer                          steer what is tested next
%   warn                                      only says so
% One takes a result instead, and stops it from counting:
%   discount(Id, expired) :- age_days(Id, Days), Days > 30.
%
% After an edit:
%   hypotree rules check      finds mistakes, and says how to mend them
%   hypotree rules diff       shows what the edit will change
%   hypotree rules test       runs the cases in the .test.yaml files here
