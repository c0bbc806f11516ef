"""A truth maintenance system: record hypotheses and results, and learn what follows.

The names here and in `hypotree.requests` are the public Python API. All else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hypotree.model.errors import HypotreeError, Refusal, StoreError
from hypotree.model.version import VERSION

if TYPE_CHECKING:
    from hypotree.model.evidence import EvidenceKind
    from hypotree.model.lab import Judgement
    from hypotree.model.nodes import Direction, EdgeType, Regime, Status, Steering
    from hypotree.runner.study import Study, Trial
    from hypotree.tools.reply import Reply
    from hypotree.tools.toolset import HypoTreeToolset

__version__ = VERSION
__all__ = [
    "Direction",
    "EdgeType",
    "EvidenceKind",
    "HypoTreeToolset",
    "HypotreeError",
    "Judgement",
    "Refusal",
    "Regime",
    "Reply",
    "Status",
    "Steering",
    "StoreError",
    "Study",
    "Trial",
    "__version__",
]

# Imported on first use, so that the command line starts at once.
_HOMES = {
    **dict.fromkeys(("Direction", "EdgeType", "Regime", "Status", "Steering"), "model.nodes"),
    **dict.fromkeys(("Study", "Trial"), "runner.study"),
    "EvidenceKind": "model.evidence",
    "Judgement": "model.lab",
    "Reply": "tools.reply",
    "HypoTreeToolset": "tools.toolset",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hypotree' has no attribute {name!r}")
    return getattr(import_module(f"hypotree.{_HOMES[name]}"), name)
