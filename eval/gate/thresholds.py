"""The bar that a run is held to, fixed before it starts."""

import tomllib
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

THRESHOLDS_FILE = Path(__file__).with_name("thresholds.toml")


@dataclass(frozen=True)
class Thresholds:
    min_problems: int
    min_reduction: float
    max_p_value: float
    sha256: str


def read_thresholds() -> Thresholds:
    # Hashed as text, so that a checkout with other line endings agrees.
    text = THRESHOLDS_FILE.read_text(encoding="utf-8")
    return Thresholds(**tomllib.loads(text), sha256=sha256(text.encode()).hexdigest())
