import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.running import preparing
from hypotree.cli.running.bench import Bench
from hypotree.cli.running.choices import Choices
from hypotree.cli.running.course import Course
from hypotree.cli.running.diagnosis import Diagnosis
from hypotree.cli.running.isolation import DEFAULT_MEGABYTES, Isolation
from hypotree.cli.running.loop import Loop
from hypotree.cli.running.meter import Meter
from hypotree.cli.running.report import show_report, show_report_as_json
from hypotree.cli.running.search import Search
from hypotree.cli.running.single import run_one
from hypotree.cli.running.template import Template
from hypotree.cli.terminal import warn
from hypotree.commands.leasing import process_caller
from hypotree.model.errors import Refusal
from hypotree.tools.targets import MOST_TARGETS
from hypotree.transfer.plans import LoadPlan, read_plan

_DIAGNOSIS = "Diagnosis"
_RIGOUR = "Rigour"


def run(
    client: Client,
    words: Annotated[
        list[str],
        Argument(
            metavar="PLAN.yaml -- COMMAND",
            help="The questions and their answers, then a command in which {question} stands "
            "for its answer.",
        ),
    ],
    jobs: Annotated[
        int, Option("--jobs", "-j", min=1, max=MOST_TARGETS, metavar="N", help="Run N at once.")
    ] = 1,
    timeout: Annotated[
        float | None, Option(min=0.001, metavar="SECONDS", help="Kill a run that takes longer.")
    ] = None,
    repeat: Annotated[
        int, Option(min=1, max=10_000, metavar="N", help="Run each configuration N times.")
    ] = 1,
    pattern: Annotated[
        str | None, Option(metavar="REGEX", help="Its group is the metric's value.")
    ] = None,
    env: Annotated[
        bool, Option("--env", help="The command reads HYPOTREE_ANSWER_<QUESTION>.")
    ] = False,
    goal_id: Annotated[
        str | None, Option("--goal", metavar="ID", help="Which of the plan's searches.")
    ] = None,
    fresh: Annotated[bool, Option("--fresh", help="Take back the earlier runs first.")] = False,
    diagnose: Annotated[
        bool,
        Option("--diagnose", help="Find the fewest answers that fail.", rich_help_panel=_DIAGNOSIS),
    ] = False,
    bad: Annotated[
        list[str] | None,
        Option(
            metavar="Q=A,…",
            help="It fails. By default, the last answers.",
            rich_help_panel=_DIAGNOSIS,
        ),
    ] = None,
    good: Annotated[
        list[str] | None,
        Option(
            metavar="Q=A,…",
            help="It works. By default, the first answers.",
            rich_help_panel=_DIAGNOSIS,
        ),
    ] = None,
    node_id: Annotated[
        str | None,
        Option(
            "--node",
            metavar="ID",
            help="In place of PLAN.yaml: test this node once, by its protocol.",
            rich_help_panel=_RIGOUR,
        ),
    ] = None,
    attest: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Keep its digest too. Repeatable.", rich_help_panel=_RIGOUR),
    ] = None,
    isolate: Annotated[
        bool,
        Option("--isolate", help="No network, and a clean environment.", rich_help_panel=_RIGOUR),
    ] = False,
    memory: Annotated[
        int | None,
        Option(
            min=16,
            max=2**30,
            metavar="MB",
            help=f"The limit of each isolated process. By default, {DEFAULT_MEGABYTES}.",
            rich_help_panel=_RIGOUR,
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Search a plan's configurations with a real command, or diagnose a failure.

      hypotree run plan.yaml -- ./bench --level {level} --cache={cache}

    Exit code 0 passes, 125 skips, and others fail. If the goal has a metric,
    a number in the output is the result. Stop at any time: it resumes.

    It exits with 0 when it found what it looked for, 3 when it ended without,
    and 4 when it cannot go on until you act.
    """
    diagnose = diagnose or bool(bad or good)
    if memory and not isolate:
        raise BadParameter("it is a limit of --isolate.", param_hint="--memory")
    bench_for = partial(
        Bench,
        timeout=timeout,
        repeat=repeat,
        needs_number=not diagnose,
        git=client.project.git_context,
        isolation=Isolation.checked(memory or DEFAULT_MEGABYTES) if isolate else None,
        files=attest or (),
    )
    if node_id is not None:
        if diagnose or goal_id or fresh or env or jobs > 1:
            raise BadParameter("the options of a search do not apply.", param_hint="--node")
        template = Template(words, ())
        template.check(reads_environment=False)
        raise Exit(run_one(client, node_id, bench_for(template, None), pattern, as_json=as_json))

    path, *command = words
    if not command:
        raise BadParameter("give the plan, then -- and the command.", param_hint="COMMAND")
    plan = read_plan(Path(path))
    planned = preparing.search_goal(plan, goal_id)
    questions, metric = planned.hypothesis.questions, planned.hypothesis.metric
    if pattern is not None and not metric:
        raise BadParameter("the plan's goal has no metric to read.", param_hint="--pattern")
    template = Template(command, questions)
    template.check(reads_environment=env)
    meter = Meter(metric.name, pattern) if metric else None
    bench = bench_for(template, meter)

    # Its leases belong to this process, so a later run can tell that they were abandoned.
    author = client.caller.author
    owner = f"{author}'s run {os.getpid()}"
    client.caller = replace(process_caller("run"), author=author, owner=owner)
    plan = preparing.runnable(plan, questions, None if diagnose else planned)
    for warning in client.run(LoadPlan(plan=plan)).warnings:
        warn(warning)
    with client.read() as store:
        choices = Choices(store, questions)
        goal = None if diagnose else store.graph.node(planned.node_id)
    if goal and goal.metric and not metric:
        raise Refusal(f"The workspace's {goal.id!r} has a metric. Give this goal another node_id.")

    course: Course
    if goal:
        preparing.warn_of_unplanned_answers(client, plan, choices)
        course = Search(client, goal, choices, bench)
    else:
        ends = (choices.parse(bad or []), choices.parse(good or []))
        course = Diagnosis(client, choices, bench, *ends)
    preparing.review_earlier_runs(client, choices, bench, fresh=fresh)

    loop = Loop(client, course, choices, bench, jobs)
    ending = loop.run()
    report = show_report_as_json if as_json else show_report
    outcomes = [outcome for _, outcome in loop.finished]
    report(ending, course.summary(), outcomes, loop.progress.seconds)
    raise Exit(ending.exit_code)
