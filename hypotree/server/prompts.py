"""What the server tells a model: its instructions and its prompts."""

from dataclasses import dataclass

INSTRUCTIONS = """\
hypotree keeps track of an investigation: you record hypotheses and results, and it works out \
what follows and what to test next. Loop: get_next_targets, run the test, record_evidence.

1. One hypothesis a node. Competing answers to one question share an exclusion_group.
2. Mark the goal with is_goal, and wire it to the work that meets it: the work is its parent.
3. Record each result against the node that was tested, never against a goal or a premise.
4. Report or release everything that you lease.

To debug: put every possible cause in one group with exclusive: false, as a bug can have several, \
and add a goal that explains that group. Record what you have seen with observe. Create checks: \
things to look at, whose predicts says how likely yes is under each cause. Then loop, and record \
each check's outcome. weigh shows the odds.
To improve something: add a node for the baseline and a goal whose metric names it, and record its \
value. After each change, call record_evidence with a statement and the value, and follow \
the verdict.
To tune: make a group for each setting, with an answer for each value (testable: false), and a \
goal with those groups as questions, ranges for numbers, a metric and a budget. \
Record each run's value.
To find which of several changes broke something: make a group for each change, with an old and a \
new answer, and no goal. Record the working and the failing set with parent_ids, then repeat \
suggest_discriminating_experiment until it names the cause. If the failure is flaky, add a goal \
with diagnose instead, and loop.

To take over, call resume or read hypotree://state. hypotree://guide has the rest."""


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
        "and a goal whose parents are the work that would meet it. For a bug, give the causes "
        "exclusive: false, let the goal explain their question, and add checks. Show me the plan. "
        "The task:",
        argument="task",
        without_argument="the one that we have been discussing.",
    ),
    "hypotree-next": Prompt(
        "Run the next experiment and record it.",
        "Call get_next_targets. Really run the test that it names, at min_depth or deeper, and "
        "call record_evidence with what you measured. If the reply is DONE, do what its "
        "rationale says. Then tell me what changed.",
    ),
    "hypotree-update": Prompt(
        "Turn an observation in plain words into the right calls.",
        "Record an observation in hypotree. Call resume, and list_nodes with search, to find the "
        "nodes that it is about. Then, for each thing that it says:\n"
        "- A test's outcome: record_evidence on the node that was tested, or with parent_ids if "
        "several were tested together. success is 1 if it held, 0 if it is false, and between if "
        "it fell short; a raw measurement is a value. Put my words in notes, and where they came "
        "from in source_ref.\n"
        "- Something seen that makes some hypotheses more or less likely: observe, with supports, "
        "against and a strength. Use rules_out only for what it makes impossible.\n"
        "- What a check gave: record_evidence with its outcome. list_nodes with view checks lists "
        "them. If I say what each hypothesis predicts, create a check with predicts and observed.\n"
        "- A test that could not run: record_evidence with evidence_kind infra.\n"
        "- A new result after the subject was fixed: record_evidence with supersedes.\n"
        "- An earlier result was mistaken: retract_evidence.\n"
        "- A new idea or a hunch: create_hypotheses, with the exclusion_group of its rivals, "
        "and expects for what it predicts of the checks. It is not evidence.\n"
        "- A wrong statement or dependency: revise_graph or add_edges.\n"
        "Invent no number, and set no status yourself. If the node or the outcome is unclear, ask "
        "me. Then tell me what you recorded and what changed. The observation:",
        argument="observation",
        without_argument="the one that I have just described.",
    ),
    "hypotree-status": Prompt(
        "Summarise what is known, and how well.",
        "Call get_goal_status, get_conflicts and what_would_change_my_mind. Tell me briefly what "
        "is established, what is ruled out, what rests on little, and what to test next.",
    ),
}
