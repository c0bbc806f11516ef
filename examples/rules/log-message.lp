% A message in a log rules out a cause: a server that answered "403 Forbidden" can be reached, so
% the causes tagged "network" are out.
%
% Put the line in the notes of any result: hypotree record NODE fail -m "HTTP 403 Forbidden"

%! server_answered: result {Id} shows an answer from the server, so {Cause} is not the cause
refute(Cause, server_answered) :- tag(Cause, "network"), mentions(Id, "403 Forbidden").
