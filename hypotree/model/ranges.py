"""A setting that a search may give any number between two ends.

This class is part of the stored format: a field's name and default must never change.
"""

from dataclasses import dataclass
from typing import TypeAlias

from hypotree.model.limits import Id, Positive, Value

Values: TypeAlias = dict[str, int | float]
"""What one trial gives each range, by the range's name."""

# Beyond this, a float cannot hold every whole number.
_LARGEST_WHOLE = 2**53


@dataclass(frozen=True, slots=True)
class Range:
    min: Value
    max: Value
    log: bool = False
    integer: bool = False
    step: Positive | None = None
    when: tuple[Id, ...] = ()
    """It exists only under one of these answers."""

    def holds(self, value: object) -> bool:
        if isinstance(value, bool) or not isinstance(value, int | float):
            return False
        return self.min <= value <= self.max and (not self.integer or value == int(value))

    def typed(self, value: float) -> int | float:
        """Whole steps from a whole start give integers, which is what a command expects."""
        has_whole_steps = self.integer or (self.step and not (self.step % 1 or self.min % 1))
        return int(value) if has_whole_steps and not value % 1 else float(value)

    @property
    def fault(self) -> str | None:
        """Why it cannot be searched, in words that follow its name."""
        if self.min > self.max:
            return f"is reversed: its min {self.min:g} is above its max {self.max:g}. Swap them."
        if self.min == self.max:
            return f"is empty: its min and max are both {self.min:g}. Widen it, or leave it out."
        if self.log and self.min <= 0:
            return f"has a log scale, so its min must be above 0, and not {self.min:g}."
        if self.step and self.step > (self.max - self.min) * (1 + 1e-9):
            return f"has a step of {self.step:g}, which is wider than it is. Make the step smaller."
        numbers = (self.min, self.max, self.step or 1)
        if self.integer and any(n != int(n) or abs(n) > _LARGEST_WHOLE for n in numbers):
            return "is of integers, so its min, max and step must be whole, and within ±2^53."
        return None
