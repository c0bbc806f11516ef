"""Charts. They need matplotlib, from the `eval` extra, which is imported only to draw one."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean

from eval.report import margin

Samples = Mapping[str, Mapping[str, Sequence[float]]]
"""`samples[group][series]` holds the values behind one bar."""

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#56B4E9", "#E69F00", "#009E73", "#CC79A7", "#D55E00")
_GROUP_WIDTH = 0.8


def can_plot() -> bool:
    return find_spec("matplotlib") is not None


def save_bar_chart(path: Path, title: str, unit: str, samples: Samples) -> None:
    """Means with their 95% intervals: a cluster of bars a group, and a colour a series."""
    from matplotlib.figure import Figure

    series = list(dict.fromkeys(name for bars in samples.values() for name in bars))
    width = _GROUP_WIDTH / len(series)
    figure = Figure(figsize=(max(6.4, 0.55 * len(samples) * len(series)), 4), layout="constrained")
    axes = figure.subplots()
    for index, name in enumerate(series):
        offset = (index - (len(series) - 1) / 2) * width
        bars = {x + offset: row[name] for x, row in enumerate(samples.values()) if name in row}
        drawn = axes.bar(
            list(bars),
            [fmean(values) for values in bars.values()],
            width * 0.92,
            yerr=[margin(values) for values in bars.values()],
            error_kw={"capsize": 3, "elinewidth": 1},
            color=_COLOURS[index % len(_COLOURS)],
            label=name,
        )
        axes.bar_label(drawn, fmt="%.1f", padding=2, fontsize=8)
    axes.set_title(title, loc="left")
    axes.set_ylabel(f"{unit} (mean, 95% interval)")
    axes.set_xticks(range(len(samples)), list(samples))
    axes.tick_params(axis="x", length=0)
    axes.margins(y=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=len(series), frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=150)
