"""What the server tells a model: its instructions and its prompts."""

from dataclasses import dataclass

INSTRUCTIONS = """\
hypotree keeps track of an investigation: you record hypotheses and results, and it works out \
what follows and what to test next. Loop: get_next_targets, run the test, record_evidence.

1. One hypothesis a node. Competing answers to one question share an exclusion_group.
2. Mark the goal with is_goal, and wire it to the work that meets it: the work is its parent.
3. Record each result against the node that was tested, never against a goal or a premise.
4. Report or release everything that you lease.

Read hypotree://state to resume, and hypotree://guide for the rest."""


@dataclass(frozen=True)
class Prompt:
    description: str
    text: str
    argument: str | None = None
    without_argument: str = ""

    def fill(self, arguments: dict[str, str]) -> str:
        given = arguments.get(self.argument or "") or self.without_argument
        return f"{self.text}\n\n{given}".strip()


PROMPTS = {
    "hypotree-init": Prompt(
        "Turn a task into a goal, questions and hypotheses.",
        "Set up an investigation in hypotree. Read hypotree://state first, and build on what is "
        "there. List the open questions, and the competing answers to each. Then call "
        "create_hypotheses once: a node for each answer, with its question as exclusion_group, "
        "and a goal whose parents are the work that would meet it. Show me the plan. The task:",
        argument="task",
        without_argument="the one that we have been discussing.",
    ),
    "hypotree-next": Prompt(
        "Run the next experiment and record it.",
        "Call get_next_targets. Really run the test that it names, at min_depth or deeper, and "
        "call record_evidence with what you measured. If the reply is DONE, do what its "
        "rationale says. Then tell me what changed.",
    ),
    "hypotree-status": Prompt(
        "Summarise what is known, and how well.",
        "Call get_goal_status, get_conflicts and what_would_change_my_mind. Tell me briefly what "
        "is established, what is ruled out, what rests on little, and what to test next.",
    ),
}
