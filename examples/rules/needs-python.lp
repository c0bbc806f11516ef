% NumPy 2.1 and later need Python 3.10 or later, so no search pairs them with an older one.
%
% Put versions in quotes in a plan, as YAML reads a bare 3.10 as 3.1.

%! needs_newer_python: NumPy {NumPy} needs Python 3.10 or later, not {Python}
incompatible(Library, Runtime, needs_newer_python) :-
    param(Library, "numpy", NumPy), @version(NumPy) >= @version("2.1"),
    param(Runtime, "python", Python), @version(Python) < @version("3.10").
