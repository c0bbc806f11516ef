"""A typed class for each tool, to pass to `HypoTreeToolset.run`."""

from hypotree.tools.browse import GetDagContext, ListNodes, RenderDagMap
from hypotree.tools.conflicts import GetConflicts, SuggestDiscriminatingExperiment
from hypotree.tools.evidence import GetEvidenceHistory, RecordEvidence, Result, RetractEvidence
from hypotree.tools.graph import (
    AddEdges,
    Amendment,
    CreateHypotheses,
    GoalMetric,
    Hypothesis,
    NewEdge,
    OldEdge,
    ReviseGraph,
)
from hypotree.tools.overrides import InvalidateUpstream, UpdateStatus, VerifyUpstream
from hypotree.tools.progress import (
    GenerateLearningPath,
    GetGoalStatus,
    GetWorkspaceInfo,
    WhatWouldChangeMyMind,
)
from hypotree.tools.reasons import Explain, QueryBeliefs, WhatIf
from hypotree.tools.resume import Resume
from hypotree.tools.targets import GetActiveClaims, GetNextTargets, ReleaseClaims, RenewClaim

__all__ = [
    "AddEdges",
    "Amendment",
    "CreateHypotheses",
    "Explain",
    "GenerateLearningPath",
    "GetActiveClaims",
    "GetConflicts",
    "GetDagContext",
    "GetEvidenceHistory",
    "GetGoalStatus",
    "GetNextTargets",
    "GetWorkspaceInfo",
    "GoalMetric",
    "Hypothesis",
    "InvalidateUpstream",
    "ListNodes",
    "NewEdge",
    "OldEdge",
    "QueryBeliefs",
    "RecordEvidence",
    "ReleaseClaims",
    "RenderDagMap",
    "RenewClaim",
    "Result",
    "Resume",
    "RetractEvidence",
    "ReviseGraph",
    "SuggestDiscriminatingExperiment",
    "UpdateStatus",
    "VerifyUpstream",
    "WhatIf",
    "WhatWouldChangeMyMind",
]
