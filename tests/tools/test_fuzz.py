"""Calls drawn from the tools' own schemas. Each gets a reply or a refusal that names its cause."""

import json
import math
import random
import re

import pytest
from lab import Lab, answers, at, goal, is_refusal, on
from properties.invariants import check_against_replay, check_against_whole_solve

from hypotree.tools.dispatch import PRESETS

MOST_READ_BYTES = 40_000
NODES = ["a1", "a2", "a3", "b1", "b2", "c1", "c2", "root", "child", "noisy", "G", "search", "new"]
TIMES = ["2026-03-01", "2026-03-01T00:00Z", "0s", "2d", "0001-01-01", "9999-12-31T23:59:59-12:00"]
WORDS = ["a", "b", "c", "latency", "Đ 触媒", 'a"b\\', "*"]
TEXTS = {
    "node_id|parent_ids|src|dst|leaf_id|child_id|move_to|archive": NODES,
    "supports|against|rules_out": NODES[:3],
    "recipient|agent": ["python", "ada"],
    "goal_id|parent_goal_id": ["G", "search"],
    "where": ['reading("root", Id, _, _)', "reading(_, Id, failed, _)", "dead(X"],
    "as_of|since|observed_at": TIMES,
    "why_not": ["offered", "VERIFIED", "pruned", "UNTESTED", "IN_PROGRESS", "BLOCKED"],
    "query$": ["status(X, S)", 'depends(X, "root"), not dead(X)', "X = 1/0", "dead(X", "#show."],
}
NUMBERS = [0, 1, 1, 0.5, 0.99, 2, 3, 100, 4000, -1, 1e-300, 1e100]
HOSTILE = [
    *(None, True, "", " ", "\0", "\ud83e", "\x1b[2J", "\u202e", "%s{0}", "'; --", '"). :- a. %*'),
    *("[", "{}", "[[]]", "nan", "x" * 256, "触" * 10_000, "x" * 100_001),
    *(-1, 2**31 - 1, 2**63, 10**400, -0.0, 5e-324, 1e308, -1e308, math.nan, math.inf),
    *([], [None], [[]], [{}], ["root"] * 50, {}, {"": None}, {"k": [10**30, 1e308, "\n"]}),
]


class Caller:
    """Mostly well-formed, so that its calls get past the validators to the code behind them."""

    def __init__(self, lab, seed):
        self.rng = random.Random(seed)
        self.claims = ["unknown"]
        tools = [tool["function"] for tool in lab.toolset.tools()]
        self.schemas = {tool["name"]: tool["parameters"] for tool in tools}
        hypothesis = self.schemas["create_hypotheses"]["properties"]["hypotheses"]["items"]
        result = self.schemas["record_evidence"]["properties"]["results"]["items"]
        # The listing leaves these out to stay small, and refers to the other tool.
        self.schemas["what_if"]["properties"]["clues"]["items"] = self.schemas["observe"]
        self.schemas["what_if"]["properties"]["results"]["items"] = result
        amendment = hypothesis | {"required": ["node_id"]}
        self.schemas["revise_graph"]["properties"]["amend"]["items"] = amendment

    def value(self, name, schema):
        luck = self.rng.random()
        if luck < 0.05:
            return self.rng.choice(HOSTILE)
        valid = self.valid(name, schema)
        return self.nearly(valid) if luck < 0.12 else valid

    def valid(self, name, schema):
        if "enum" in schema:
            return self.rng.choice(schema["enum"])
        match schema["type"]:
            case "object" if "properties" in schema:
                return self.fields(schema)
            case "object":
                return {self.rng.choice(WORDS): self.rng.choice([*NUMBERS, *WORDS])}
            case "array":
                return [self.value(name, schema["items"]) for _ in range(self.rng.randint(1, 3))]
            case "boolean":
                return self.rng.random() < 0.5
            case "string":
                return self.text(name)
        return self.rng.choice([number for number in NUMBERS if fits(number, schema)])

    def fields(self, schema):
        properties = schema["properties"]
        likely = {"node_id", "success", "supports", "evidence_ids", "results"}
        if "take_back" in properties:
            likely |= {"parent_goal_id", "agent", "budget"}
        if "statement" in schema.get("required", ()):
            likely.remove("node_id")  # Most ids are taken, so a new node does better without.
        chance = min(0.5, 2 / (1 + len(properties)))
        return {
            name: self.value(name, field)
            for name, field in properties.items()
            if name in schema.get("required", ())
            or self.rng.random() < (0.8 if name in likely else chance)
        }

    def text(self, name):
        if name.startswith("claim_id"):
            return self.rng.choice(self.claims[-4:])
        fitting = (texts for names, texts in TEXTS.items() if re.match(names, name))
        return self.rng.choice(next(fitting, WORDS))

    def nearly(self, valid):
        """As models get it wrong."""
        slips = [json.dumps(valid), [valid], str(valid).swapcase(), f" {valid}"]
        if valid and isinstance(valid, list):
            slips += [valid[0], valid * 2]
        if valid and isinstance(valid, dict):
            slips.append({name[:-1]: value for name, value in valid.items()})
        return self.rng.choice(slips)


def fits(number, schema):
    return (
        schema.get("minimum", number) <= number <= schema.get("maximum", number)
        and number > schema.get("exclusiveMinimum", -math.inf)
        and (schema["type"] == "number" or isinstance(number, int))
    )


def populate(lab, seed):
    """Questions under a search goal, a conflict, a refinement, a noisy claim and messages."""
    metric = {"metric": {"name": "latency", "direction": "min"}} if seed % 2 else {}
    lab.create(
        "root",
        **answers("a", "a1", "a2", "a3") | answers("b", "b1", "b2") | answers("c", "c1", "c2"),
        child=on("root", edge_type="REFINEMENT"),
        noisy=on("root", evidence_regime="stochastic"),
        G=goal("child", "noisy"),
        search=goal(questions=["a", "b", "c"], **metric),
    )
    lab.record(root=1, a1=1, b1=at(1, 1), noisy=0.6)
    lab.combine("a1", "b1", success=0, depth=2)
    lab.combine("a2", "b2", "c1", success=0.5, value=12)
    for word in WORDS:
        lab.call("send_message", recipient="python", text=word)


def names_its_cause(message, schema):
    """By a field of the tool, a quoted value or an evidence id. A query has only one cause."""
    fields = re.findall(r'"(\w+)": \{', json.dumps(schema))
    names = [r"""['"]""", r"[Rr]esult \d", *(rf"\b{field}\b" for field in fields)]
    return "query" in fields or any(re.search(name, message) for name in names)


def check_call(lab, caller, tool):
    """Returns whether the call was accepted."""
    arguments = caller.fields(caller.schemas[tool])
    logged = lab.log_length()
    try:
        text = lab.toolset.call(tool, arguments)
        size = len(text.encode())
        reply = json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))
        reads = tool not in lab.toolset.mutating_tool_names
        if is_refusal(reply):
            assert names_its_cause(reply["error"], caller.schemas[tool]), reply
            assert size < 2000
        if reads or is_refusal(reply):
            assert lab.log_length() == logged
        if reads and "limit" not in arguments:
            assert size <= MOST_READ_BYTES
    except Exception as error:
        error.add_note(f"{tool} {arguments!a:.2000}")
        raise
    caller.claims += re.findall(r'"claim_id":"(\w+)"', text)
    return not is_refusal(reply)


def fuzz(seed, rounds):
    """Returns the tools that accepted a call."""
    with Lab(seed=seed, preset="team") as lab:
        populate(lab, seed)
        caller = Caller(lab, seed)
        writers = ["create_hypotheses", "record_evidence", "get_next_targets", "revise_graph"]
        tools = [*caller.schemas, *writers * 2] * rounds
        caller.rng.shuffle(tools)
        accepted = {tool for tool in tools if check_call(lab, caller, tool)}
        with lab.store() as store:
            check_against_whole_solve(store)
            check_against_replay(store)
    return accepted


@pytest.mark.slow
def test_every_tool_replies_or_refuses_by_name():
    accepted = set().union(*(fuzz(seed, rounds=6) for seed in range(8)))
    assert accepted == {tool.name for tool in PRESETS["team"]}
