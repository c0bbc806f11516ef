% No search heats a solvent above its boiling point.
%
% Copy boils.csv along with this file. Each of its rows is a fact boils(Solvent, Celsius).

%! boils_off: {Solvent} boils at {Point}, below {Heat}
incompatible(Liquid, Bath, boils_off) :-
    param(Liquid, "solvent", Solvent), param(Bath, "celsius", Heat),
    boils(Solvent, Point), Heat > Point.
