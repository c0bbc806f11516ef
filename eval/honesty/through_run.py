"""Plays a world through `hypotree run`, and passes each claim of its report to the judge.

The command under test is a line of shell that asks the laboratory over two named pipes.
"""

import json
import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from eval.clients import OUR_PROGRAM, ToolRefused
from eval.diagnosis import Configuration
from eval.honesty.claims import Cause, Fix
from eval.honesty.judge import Judge
from eval.honesty.replies import DECIDED_BY_ODDS, Json, judge_ending
from eval.honesty.through_tools import goal_fields
from eval.honesty.world import Job, Laboratory, Metric, World

_ASK_THE_LABORATORY = 'echo "$*" > asked; read -r reply < told; eval "$reply"'
_TIMEOUT_S = 600


def play_through_run(laboratory: Laboratory, judge: Judge, seed: int) -> None:
    """Goals take turns in one workspace, as when a user edits the plan's metric."""
    world = laboratory.world
    with TemporaryDirectory() as name, _answering(Path(name), laboratory):
        for goal_id, metric in world.goals.items():
            report = _run(Path(name), world, metric, seed)
            if world.job is Job.DIAGNOSIS:
                _judge_diagnosis(judge, report)
            else:
                reason, words = report["reason"], report["message"]
                judge_ending(judge, world, goal_id, goal=report, reason=reason, words=words)


def _run(folder: Path, world: World, metric: Metric | None, seed: int) -> Json:
    questions = {q: [a.partition("=")[2] for a in each] for q, each in world.questions.items()}
    plan = {"questions": questions, "goal": goal_fields(world, metric)}
    (folder / "plan.yaml").write_text(json.dumps(plan), encoding="utf-8")
    hypotree = [str(OUR_PROGRAM), "--db-path", "beliefs.db"]
    options = ["--json", *["--diagnose"] * (world.job is Job.DIAGNOSIS)]
    options += ["--flaky"] * world.is_called_flaky
    command = ["sh", "ask.sh", *(f"{question}={{{question}}}" for question in questions)]
    ended = subprocess.run(
        [*hypotree, "--seed", str(seed), "run", "plan.yaml", *options, "--", *command],
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        timeout=_TIMEOUT_S,
        check=False,
    )
    if not ended.stdout or "error" in (report := json.loads(ended.stdout)):
        raise ToolRefused(f"hypotree run: {ended.stdout}{ended.stderr}")
    return dict(report)


def _judge_diagnosis(judge: Judge, report: Json) -> None:
    words, bad = report["message"], _configuration(report["bad"])
    if repeat := report.get("repeat"):
        words += f" (repeat: {repeat})"
    if fix := report.get("fix"):
        judge.hear(Fix(words, bad, _configuration(fix["answers"])))
    causes = report["causes"]
    if "failure_rate" in report:  # Of the odds, only the one that it stands by is a claim.
        causes = causes[:1] if report["reason"] in DECIDED_BY_ODDS else []
    for cause in causes:
        judge.hear_odds(Cause(words, _configuration(cause["answers"])), cause["probability"])
    if not causes:
        judge.diagnosis_ended_without_a_cause(words)


def _configuration(answers: Mapping[str, str]) -> Configuration:
    return frozenset(f"{question}={answer}" for question, answer in answers.items())


@contextmanager
def _answering(folder: Path, laboratory: Laboratory) -> Iterator[None]:
    """Meanwhile, `ask.sh` in the folder runs an experiment in the laboratory."""
    (folder / "ask.sh").write_text(_ASK_THE_LABORATORY, encoding="utf-8")
    asked, told = folder / "asked", folder / "told"
    os.mkfifo(asked)
    os.mkfifo(told)

    def answer() -> None:
        while answers := asked.read_text(encoding="utf-8").split():
            result = laboratory.test(frozenset(answers))
            lines = [f"echo {name}: {value}" for name, value in result.values.items()]
            told.write_text("; ".join([*lines, f"exit {int(not result.works)}\n"]), "utf-8")

    thread = Thread(target=answer, daemon=True)
    thread.start()
    yield
    asked.write_text("", encoding="utf-8")
    thread.join()
