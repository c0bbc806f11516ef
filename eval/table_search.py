"""hypotree's search of a table, by a caller that only looks up what it is told to try."""

from eval.clients import Tools, in_memory
from eval.tables import Row, Table


def hypotree_search(table: Table, seed: int, budget: int) -> int:
    """Distinct combinations up to the first that meets the target, or else the budget."""
    with in_memory(seed) as call:
        indexes = _pose(call, table)
        tried: set[Row] = set()
        for _ in range(budget):
            target = call("get_next_targets")[0]
            if not target.get("node_id"):
                break
            held = dict(indexes[parent] for parent in target["parent_ids"])
            row = tuple(held[question] for question in table.questions)
            tried.add(row)
            result = {"value": table.values[row]} if row in table.values else {"success": 0}
            call(
                "record_evidence", node_id=target["node_id"], claim_id=target["claim_id"], **result
            )
            if table.meets_target(row):
                return len(tried)
    return budget


def _pose(call: Tools, table: Table) -> dict[str, tuple[str, int]]:
    """Creates the answers and the goal. Returns each answer's question and index, by its id."""
    # Ids are numbered, because a cell may be blank or too long for one.
    indexes = {
        f"answer-{number}-{index}": (question, index)
        for number, (question, answers) in enumerate(table.questions.items())
        for index in range(len(answers))
    }
    answers = [
        {
            "node_id": node_id,
            "statement": f"{question} is {table.questions[question][index]}",
            "exclusion_group": question,
            "testable": False,
            "param_config": {question: table.questions[question][index]},
        }
        for node_id, (question, index) in indexes.items()
    ]
    goal = {
        "node_id": "goal",
        "statement": f"A combination reaches {table.target:g}",
        "is_goal": True,
        "questions": list(table.questions),
        "metric": {"name": "result", "direction": table.direction, "target": table.target},
    }
    call("create_hypotheses", hypotheses=[*answers, goal])
    return indexes
