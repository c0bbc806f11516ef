% Results from an instrument that failed its calibration do not count, be they passes or failures.
%
% Name the instrument with each result: hypotree record NODE pass --metric instrument=hplc2
% Its calibration is a node of its own, with the parameter calibrates: hplc2.
%
% This distrusts the instrument for good. To trust it again once it is mended, record results
% with --assumes instead, which needs no rule.

%! miscalibrated: result {Id} came from {Instrument}, which failed its calibration
discount(Id, miscalibrated) :-
    label(Id, "instrument", Instrument),
    param(Check, "calibrates", Instrument), reading(Check, _, failed, _).
