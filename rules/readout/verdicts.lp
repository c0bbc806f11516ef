% What is read back once a node's own results are judged.

#show.
#show standing/3.
#show reads/3.
#show rests_on/2.
#show settled_by_limit/1.

% Each of these becomes a fact for the other rules; see inputs.lp.
#show missed(Node, Goal) : goal_missed(Node, Goal), standing(Node, (passed; short), _).
#show unmeasured(Node, Goal) : goal_unmeasured(Node, Goal), standing(Node, (passed; short), _).
#show ranked(Node, Goal) : goal_ranks(Node, Goal), standing(Node, (passed; short), _).
#show only_measured(Node) : nothing_missed(Node), standing(Node, short, _).
#show may_reach(Node, Goal) : goal_in_reach(Node, Goal), standing(Node, (passed; short), _).
#show breaks(Node, Goal, Name, Value, Limit) : beyond(Node, Goal, Name, Value, Limit), standing(Node, _, _).
#show unchecked(Node, Goal, Name) : not_shown(Node, Goal, Name), standing(Node, _, _).
