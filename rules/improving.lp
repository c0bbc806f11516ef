% Keep or discard. A change is compared with the best of its time, or, if that is no longer kept,
% with the nearest one before it that is. Each number comes as text and as a key that sorts like its
% score, where higher is better, and the key of 0 is (0, 0, 0).

%= baseline(Node, Goal): {Node} is the baseline of {Goal}
#defined baseline/2.
%= change(Node, Goal, Other): {Node} is a change for {Goal}, made when {Other} was the best
#defined change/3.
%= scored(Node, Goal, Name, Value, Key): {Node} measured {Name} at {Value}
#defined scored/5.
%= to_beat(Node, Goal, Value, Key): to gain enough on {Node}, a change must reach {Value}
#defined to_beat/4.
%= toward_target(Node, Goal, Value, Key, Target, TargetKey): allowing for any noise, {Node} reaches {Value}, and the target of {Goal} is {Target}
#defined toward_target/6.

%= reference(Node, Other): {Node} is compared with {Other}
%= stands(Node, Goal): {Node} is the measured baseline of {Goal}, or a change that is kept
%= passed_over(Node): {Node} is not kept, so nothing is compared with it
%= beats(Node, Other): {Node} is better than {Other} by enough
%= trails(Node, Other): {Node} is not shown to be better than {Other} by enough
%= in_line(Node, Other): {Node} is compared with {Other}, if that is kept

%! best_of_its_time: {Other} was the best when {Node} was made
in_line(Node, Other) :- change(Node, _, Other).

%! next_in_line: {Other} is not kept, and {Earlier} was the best before it
in_line(Node, Earlier) :- in_line(Node, Other), passed_over(Other), change(Other, _, Earlier).

%! reference: {Other} is the nearest to {Node} that is kept
reference(Node, Other) :- in_line(Node, Other), change(Node, Goal, _), stands(Other, Goal).

% --- Without noise, the two values decide

%! better_value: {Node} measured {Name} at {Value}, against {Best} for {Other}, and had to reach {Bar}
beats(Node, Other) :-
    scored(Node, Goal, Name, Value, Key), reference(Node, Other),
    scored(Other, Goal, _, Best, BestKey), to_beat(Other, Goal, Bar, BarKey),
    Key > BestKey, Key >= BarKey, not takes_turns(Node).

%! no_better_value: {Node} measured {Name} at {Value}, which is no better than {Best} for {Other}
trails(Node, Other) :-
    scored(Node, Goal, Name, Value, Key), reference(Node, Other),
    scored(Other, Goal, _, Best, BestKey), Key <= BestKey, not gain(Node, Other, _, _, _).

%! gain_too_small: {Node} measured {Name} at {Value}, but to gain enough on {Other} it had to reach {Bar}
trails(Node, Other) :-
    scored(Node, Goal, Name, Value, Key), reference(Node, Other),
    scored(Other, Goal, _, _, BestKey), to_beat(Other, Goal, Bar, BarKey),
    Key > BestKey, Key < BarKey, not takes_turns(Node).

% --- With noise, the two are measured in turn. Look 1 is after the change's last round. Look 2 adds
% the next round of the other, and counts only if look 1 left it open.

%= takes_turns(Node): the measurements of {Node} are noisy
#defined takes_turns/1.
%= gain(Node, Other, Look, Gain, Key): {Node} gained {Gain} on {Other}, in rounds taken close together
#defined gain/5.
%= least_gain(Node, Other, Look, Gain, Key): measured in turn and allowing for noise, {Node} gains at least {Gain} on {Other}
#defined least_gain/5.
%= gain_worth_a_round(Node, Other, Look, Gain, Key): given the noise, it takes a gain of more than {Gain} for {Node} to be worth another round
#defined gain_worth_a_round/5.
%= gain_needed(Node, Goal, Gain, Key): {Goal} asks for a gain of {Gain} on {Node}
#defined gain_needed/4.
%= last_round(Node, Other, Look): {Node} has had all the rounds that it gets against {Other}
#defined last_round/3.
%= measured_after(Node, Other): {Other} was measured after {Node} last was
#defined measured_after/2.
%= wins(Node, Other, Look): {Node} is ahead of {Other} by more than the noise
%= loses(Node, Other, Look): {Node} is not worth another round against {Other}

%! clear_gain: {Node} gained {Gain} on {Other}, and at least {Least} allowing for noise
wins(Node, Other, Look) :-
    gain(Node, Other, Look, Gain, Key), least_gain(Node, Other, Look, Least, LeastKey),
    change(Node, Goal, _), gain_needed(Other, Goal, _, NeededKey),
    LeastKey > (0, 0, 0), Key >= NeededKey.

%! no_promise: {Node} gained {Gain} on {Other}, and it takes more than {Floor} to be worth another round
loses(Node, Other, Look) :-
    gain(Node, Other, Look, Gain, Key), gain_worth_a_round(Node, Other, Look, Floor, FloorKey),
    Key <= FloorKey, not wins(Node, Other, Look).

%! out_of_rounds: after all its rounds, the gain of {Gain} by {Node} on {Other} is too small, or may be noise
loses(Node, Other, Look) :-
    last_round(Node, Other, Look), gain(Node, Other, Look, Gain, _), not wins(Node, Other, Look).

%! wins_in_turn: {Node} is better than {Other} by more than the noise
beats(Node, Other) :- reference(Node, Other), wins(Node, Other, _), not loses(Node, Other, 1).

%! loses_in_turn: {Node} is not shown to be better than {Other}
trails(Node, Other) :- reference(Node, Other), loses(Node, Other, _), not wins(Node, Other, 1).

% --- The verdict

%= undecided(Node, Other): it is too early to say whether {Node} is better than {Other}

%! breaks_a_constraint: {Node} is rejected, as it measured {Name} at {Value}, beyond the limit of {Limit}
refute(Node, breaks_constraint) :-
    change(Node, Goal, _), breaks(Node, Goal, Name, Value, Limit), not override(Node, _).

%! baseline_stands: {Node} is the baseline of {Goal}, and measured {Name} at {Value}
stands(Node, Goal) :- baseline(Node, Goal), scored(Node, Goal, Name, Value, _), not dead(Node).

%! change_stands: {Node} beats {Other}, and keeps every constraint of {Goal}
stands(Node, Goal) :-
    change(Node, Goal, _), beats(Node, Other),
    not unchecked(Node, Goal, _), not dead(Node), not override(Node, _).

%! kept_by_hand: {Node} is kept by an override
stands(Node, Goal) :-
    change(Node, Goal, _), override(Node, verified), scored(Node, Goal, _, _, _), not dead(Node).

%! is_baseline: {Node} is the baseline of {Goal}
confirm(Node, baseline) :- stands(Node, Goal), baseline(Node, Goal).

%! kept: {Node} is kept
confirm(Node, kept) :- stands(Node, Goal), change(Node, Goal, _).

%! discarded: {Node} is discarded, as it does not beat {Other}
retire(Node, discarded) :- trails(Node, Other), not override(Node, _).

%! still_open: {Node} has not been compared enough with {Other}
undecided(Node, Other) :-
    reference(Node, Other), takes_turns(Node), not wins(Node, Other, _), not loses(Node, Other, _).

%! passed_over_as_behind: {Node} is discarded, or not yet shown to be better
passed_over(Node) :- trails(Node, _), not override(Node, verified).

%! passed_over_as_open: it is too early to keep {Node}
passed_over(Node) :- undecided(Node, _), not override(Node, verified).

%! passed_over_as_dead: {Node} is rejected
passed_over(Node) :- change(Node, _, _), dead(Node).

%! passed_over_as_unmeasured: {Node} has no value
passed_over(Node) :- change(Node, Goal, _), not scored(Node, Goal, _, _, _).

%! passed_over_as_unchecked: {Node} is not shown to keep the constraint on {Name}
passed_over(Node) :- change(Node, Goal, _), unchecked(Node, Goal, Name), not override(Node, verified).

%! passed_over_by_hand: {Node} was set aside by an override
passed_over(Node) :- change(Node, _, _), override(Node, Status), Status != verified.

% --- What to measure while a change waits

%= waits_for_other(Node, Other): {Node} cannot be judged until {Other} is measured
%= awaits_limit(Node, Goal, Name, Other): the limit on the {Name} of {Node} needs a measurement of {Other}
#defined awaits_limit/4.
%= is_open(Node, Goal): {Node} is a change for {Goal} with no verdict yet

%! is_open: {Node} has no verdict yet
is_open(Node, Goal) :- change(Node, Goal, _), status(Node, (in_progress; untested)).

%! waits_for_baseline: the baseline {Other} has no value yet
waits_for_other(Node, Other) :-
    is_open(Node, Goal), in_line(Node, Other), baseline(Other, Goal), not scored(Other, Goal, _, _, _).

%! waits_for_limit: the limit on {Name} follows from the baseline {Other}, which has not measured that
waits_for_other(Node, Other) :- is_open(Node, Goal), awaits_limit(Node, Goal, Name, Other).

%! waits_for_turn: it is the turn of {Other}
waits_for_other(Node, Other) :-
    is_open(Node, Goal), undecided(Node, Other), scored(Node, Goal, _, _, _),
    not measured_after(Node, Other).

%! wanted_for_comparison: {Other} must be measured to judge {Node}
wanted(Other, 0) :- waits_for_other(Node, Other).

%! not_its_turn: {Other} is to be measured before {Node}
unavailable(Node) :- waits_for_other(Node, Other).

% --- A target

%! reaches_by_change: {Node} is kept, and its {Value} reaches the target of {Target}
reaches(Node, Goal) :-
    stands(Node, Goal), verified(Node), toward_target(Node, Goal, Value, Key, Target, TargetKey),
    Key >= TargetKey, not breaks(Node, Goal, _, _, _), not unchecked(Node, Goal, _).
