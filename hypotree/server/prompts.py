"""What the server tells a model: its instructions and its prompts."""

from dataclasses import dataclass

# Some hosts cut this at 2,048 characters.
INSTRUCTIONS = """\
hypotree keeps an investigation's hypotheses and results, and works out what follows and what to \
test next. Call resume first. Pick the job, and set it up with one create_hypotheses call:

- Find a cause from clues: the causes in one exclusion_group with exclusive: false, checks with \
predicts, and a goal that explains the group. observe what you have seen. Record each check's \
outcome.
- Find which flag, version or commit breaks a run: a group for each, with an answer a value \
(testable: false), and a goal with diagnose: {good, bad, flaky}, or {ordered: [group]} for \
commits.
- Improve on a baseline: a node for the code as it is, and a goal whose metric has it as \
baseline (evidence_regime: stochastic for timings). Record its value. After each edit, \
record_evidence with a statement and the value, and follow the verdict.
- Tune settings: a group for each choice (testable: false), and a goal with those as questions, \
ranges for numbers, a metric and a budget. Record each value.
- Test ideas that one test each can settle: a node for each, with its premises as parent_ids. \
Group only ideas that exclude each other. Record success 1 or 0. A goal ends the work once it is \
met, so to test them all, make none.
- Take over: resume, and go on.

Then loop: get_next_targets, run the test, record_evidence. Report from get_goal_status, and \
claim no more than it does.

1. One hypothesis a node.
2. Mark the goal with is_goal, and wire it to the work as above.
3. Record each result against the node that was tested, never against a goal or a premise.
4. Report or release everything that you lease.

hypotree://guide has an example of each job."""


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
        "Choose the job that fits a task, and set it up.",
        "Set up an investigation in hypotree. Call resume first, and build on what is there. Read "
        "hypotree://guide, and say which job this is: find a cause, improve on a baseline, tune "
        "settings or test ideas. Follow that job's recipe, with one call of create_hypotheses. "
        "Show me the plan. The task:",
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
        "Call resume and get_goal_status. Tell me briefly what was found and how sure it is, what "
        "is ruled out, what rests on little, and what to test next. Keep apart what was observed, "
        "what was deduced and what is only likely.",
    ),
}
