"""Runs the tests that hypotree asks for, and shows what the rules make of each result."""

import operator
from pathlib import Path

from hypotree.cli.client import Client
from hypotree.cli.demo.experiments import (
    DAYS,
    READINGS_A_DAY,
    STEPS,
    Comparer,
    Log,
    first_damage,
    freezer_log,
    hasty_comparer,
    notices_damage,
)
from hypotree.cli.proof_tree import show_proof
from hypotree.cli.replies import show_changes, show_odds
from hypotree.cli.terminal import show, show_columns, show_heading, show_hint
from hypotree.tools.reasons import ExplainAsData
from hypotree.transfer.plan_loading import LoadPlan
from hypotree.transfer.plans import read_plan


def investigate(client: Client) -> None:
    log = freezer_log()
    show((f"A freezer's log of {DAYS} days comes back wrong from its archive. Why?", "bold"))
    _load_plan(client)

    show_heading("1. A clue moves the odds, and proves nothing.")
    _observe_the_damage(client, log)

    show_heading("2. hypotree picks the tests, and they really run. Each relies on the comparer.")
    culprit = _test_until_explained(client, log, hasty_comparer)

    show_heading("3. Every conclusion has a proof.")
    show((f"$ {client.command('why', culprit)}", "cyan"))
    show_proof(client.call(ExplainAsData, node_id=culprit).result)

    show_heading("4. But is the comparer sound? If not, what it measured stops counting.")
    if not _test_the_comparer(client, log, hasty_comparer):
        show_heading("5. It read only the first day. We mend it, and measure again.")
        _test_the_comparer(client, log, operator.eq)
        culprit = _test_until_explained(client, log, operator.eq)

    show()
    show((f"The answer is {culprit}.", "bold green"))
    show_hint("Nothing was saved. To start an investigation of your own", "hypotree load --help")


def _load_plan(client: Client) -> None:
    plan = read_plan(Path(__file__).with_name("plan.yaml"))
    client.run(LoadPlan(plan=plan))
    rows = [((entry.node_id, "cyan"), entry.hypothesis.statement) for entry in plan.entries]
    show_columns(rows, indent=2)


def _observe_the_damage(client: Client, log: Log) -> None:
    place = first_damage(log)
    day, jump = place // READINGS_A_DAY + 1, abs(log[place] - log[place - 1])
    clue = f"The damage starts on day {day}, at a jump of {jump:.0f} degrees"
    show((f"{clue}.", "cyan"))
    show_odds(client.call("observe", statement=clue, supports=["cause=deltas"]))


def _test_until_explained(client: Client, log: Log, same: Comparer) -> str:
    """Test each suspect that is handed out, and return the one that is believed in the end."""
    while suspect := client.call("get_next_targets", goal_id="goal").result[0]["node_id"]:
        is_guilty = not same(log, STEPS[suspect](log))
        seen = "differs" if is_guilty else "is unchanged"
        show((f"Test {suspect}: after this step alone, the log {seen}.", "cyan"))
        result = {"node_id": suspect, "success": int(is_guilty), "assumes": ["comparer"]}
        show_changes(client.call("record_evidence", **result))
    return str(client.call("weigh").result["best"]["node_ids"][0])


def _test_the_comparer(client: Client, log: Log, same: Comparer) -> bool:
    is_sound = notices_damage(same, log)
    seen = "notices" if is_sound else "misses"
    show((f"Test comparer: it {seen} a reading that we changed on purpose.", "cyan"))
    result = {"node_id": "comparer", "success": int(is_sound), "supersedes": True}
    show_changes(client.call("record_evidence", **result))
    return is_sound
