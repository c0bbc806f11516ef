% A result counts for 30 days. After that, its node is tested again.
%
% Age is in calendar days in UTC, from when the result was observed.

%! expired: result {Id} is {Days} days old, and results expire after 30
discount(Id, expired) :- age_days(Id, Days), Days > 30.
