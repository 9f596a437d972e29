"""One picture of the results: times to bug, and operators crashed beside the baseline."""

from pathlib import Path

from common import Json
from matplotlib.figure import Figure


def plot_times(axes: Json, title: str, part: Json) -> None:
    names = sorted(part["seconds"], key=lambda name: -part["median"].get(name, 1e9))
    for row, name in enumerate(names):
        found = [seconds for seconds in part["seconds"][name] if seconds is not None]
        misses = len(part["seconds"][name]) - len(found)
        axes.scatter([max(seconds, 0.1) for seconds in found], [row] * len(found), color="tab:blue", s=16)
        axes.scatter([150 * 1.2**miss for miss in range(misses)], [row] * misses, color="tab:red", marker="x")
    axes.set(title=title, xscale="log", xlabel="seconds to the finding (x: missed)", xlim=(0.08, 260))
    axes.set_yticks(range(len(names)), names, fontsize=8)


def plot_sweep(axes: Json, title: str, part: Json) -> None:
    for shift, key in ((-0.2, "rankle_crashed"), (0.2, "baseline_crashed")):
        places = [place + shift for place in range(len(part))]
        axes.bar_label(axes.bar(places, [row[key] for row in part.values()], 0.4, label=key.split("_")[0]))
    axes.set_xticks(range(len(part)), list(part), fontsize=8)
    axes.set_title(title)
    axes.legend()


def write(results: Json, path: Path) -> None:
    panels = [("real", "Known bugs", plot_times), ("injected", "Injected faults", plot_times),
              ("sweep", "Operators with a crash or memory finding", plot_sweep)]
    panels = [panel for panel in panels if panel[0] in results and "skipped" not in results[panel[0]]]
    if not panels:
        return
    figure = Figure(figsize=(6 * len(panels), 6), layout="constrained")
    for axes, (key, title, draw) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels):
        draw(axes, title, results[key])
    figure.savefig(path)
