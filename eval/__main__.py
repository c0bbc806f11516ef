"""`python -m eval`."""

import typer

from eval.commands import (
    checks,
    cost,
    diagnose,
    effects,
    flaky,
    gate,
    honesty,
    meaning,
    page,
    reply_bytes,
    scale,
    selfplay,
    speed,
    stress,
    table,
    team,
    tune,
)

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def benchmarks() -> None:
    """Measure hypotree through its public tools."""


app.command("selfplay")(selfplay.run)
app.command("cost")(cost.run)
app.command("bytes")(reply_bytes.run)
app.command("diagnose")(diagnose.run)
app.command("flaky")(flaky.flaky)
app.command("bisect")(flaky.bisect)
app.command("checks")(checks.run)
app.command("effects")(effects.run)
app.command("honesty")(honesty.run)
app.command("meaning")(meaning.run)
app.command("scale")(scale.run)
app.command("table")(table.run)
app.command("tune")(tune.tune)
app.command("tune-speed")(tune.speed)
app.command("speed")(speed.run)
app.command("page")(page.run)
app.command("stress")(stress.run)
app.command("team")(team.run)
app.command("gate")(gate.run)

if __name__ == "__main__":
    app()
