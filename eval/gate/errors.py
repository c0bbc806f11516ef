"""Why a run stops."""


class GateError(Exception):
    """The run cannot go on. The message is for the user, and holds no secret."""


class ContextFull(GateError):
    """The conversation outgrew the model's context, which ends only that episode."""
