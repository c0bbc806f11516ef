"""A typed class for each tool, to pass to `HypoTreeToolset.run`."""

from hypotree.tools.browse import GetDagContext, ListNodes, RenderDagMap
from hypotree.tools.conflicts import GetConflicts, SuggestDiscriminatingExperiment
from hypotree.tools.evidence import GetEvidenceHistory, RecordEvidence, Result, RetractEvidence
from hypotree.tools.graph import (
    AddEdges,
    Amendment,
    CreateHypotheses,
    EdgeToRemove,
    GoalConstraint,
    GoalDiagnose,
    GoalMetric,
    GoalRange,
    Hypothesis,
    NewEdge,
    ReviseGraph,
)
from hypotree.tools.handover import (
    AcknowledgeMessages,
    Delegate,
    GetCheckpoints,
    ReadInbox,
    SaveCheckpoint,
    SendMessage,
)
from hypotree.tools.lab import AttachSource, GetProtocols, RegisterProtocol, ReviewEvidence
from hypotree.tools.overrides import InvalidateUpstream, Steer, UpdateStatus, VerifyUpstream
from hypotree.tools.progress import (
    GenerateLearningPath,
    GetGoalStatus,
    GetWorkspaceInfo,
    Resume,
    WhatWouldChangeMyMind,
)
from hypotree.tools.reasons import Explain, QueryBeliefs, WhatIf
from hypotree.tools.targets import GetActiveClaims, GetNextTargets, ReleaseClaims, RenewClaim
from hypotree.tools.weighing import Observation, Observe, Weigh

__all__ = [
    "AcknowledgeMessages",
    "AddEdges",
    "Amendment",
    "AttachSource",
    "CreateHypotheses",
    "Delegate",
    "EdgeToRemove",
    "Explain",
    "GenerateLearningPath",
    "GetActiveClaims",
    "GetCheckpoints",
    "GetConflicts",
    "GetDagContext",
    "GetEvidenceHistory",
    "GetGoalStatus",
    "GetNextTargets",
    "GetProtocols",
    "GetWorkspaceInfo",
    "GoalConstraint",
    "GoalDiagnose",
    "GoalMetric",
    "GoalRange",
    "Hypothesis",
    "InvalidateUpstream",
    "ListNodes",
    "NewEdge",
    "Observation",
    "Observe",
    "QueryBeliefs",
    "ReadInbox",
    "RecordEvidence",
    "RegisterProtocol",
    "ReleaseClaims",
    "RenderDagMap",
    "RenewClaim",
    "Result",
    "Resume",
    "RetractEvidence",
    "ReviewEvidence",
    "ReviseGraph",
    "SaveCheckpoint",
    "SendMessage",
    "Steer",
    "SuggestDiscriminatingExperiment",
    "UpdateStatus",
    "VerifyUpstream",
    "Weigh",
    "WhatIf",
    "WhatWouldChangeMyMind",
]
