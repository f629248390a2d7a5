"""Adaptive order at several limits per painting, against the paper's way, on the data in DIPTYCH_HOME."""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.common import print_table, use_installation

PARTICIPANTS = {"standard": "#0072b2", "selective": "#d55e00", "reluctant": "#009e73", "random": "#8c8c8c"}
LIMITS, DEFAULT = (0, 10, 5, 3), 5
PAPER = None  # in place of a limit
Curve = list[dict[str, Any]]
Results = dict[tuple[str, int | None], dict[str, np.ndarray]]  # by participant and limit: each figure, by seed


def at_bias(curve: Curve, bias: float | None) -> dict[str, float]:
    """The figures where the curve reaches this bias. With none, or if it never does, those at its end."""
    from collector.balance.curves import tasks_to_reach

    columns = {name: [point[name] for point in curve[1:]] for name in curve[0]}
    reached = None if bias is None else tasks_to_reach(columns["tasks"], columns["neighbourhood_bias"], bias)
    tasks = reached or columns["tasks"][-1]
    there = {name: float(np.interp(tasks, columns["tasks"], values)) for name, values in columns.items()}
    return there | {"fewer": columns["tasks"][-1] / tasks, "most_at_end": columns["most_on_one"][-1]}


def measure(seeds: list[int]) -> Results:
    from collector.balance.simulation import simulate_study

    results: Results = {}
    for participant in PARTICIPANTS:
        for limit in (PAPER, *LIMITS):
            runs = []
            for number, seed in enumerate(seeds):
                policy = "paper" if limit is PAPER else "adaptive"
                run = simulate_study(policy=policy, most_per_painting=limit, seed=seed, participant=participant)
                # Each seed is held to the bias at which the paper's way ends with that seed.
                bias = None if limit is PAPER else results[participant, PAPER]["neighbourhood_bias"][number]
                runs.append(at_bias(run["curve"], bias))
            results[participant, limit] = {name: np.array([run[name] for run in runs]) for name in runs[0]}
    return results


def fewer(results: Results, participant: str, limit: int | None) -> float:
    return float(results[participant, PAPER]["tasks"].mean() / results[participant, limit]["tasks"].mean())


def name_of(limit: int | None) -> str:
    return "paper" if limit is PAPER else f"limit {limit}" if limit else "no limit"


def rows(results: Results) -> Iterator[list[str]]:
    for (participant, limit), each in results.items():
        yield [
            participant,
            name_of(limit),
            f"{each['tasks'].mean():,.0f}",
            f"{fewer(results, participant, limit):.2f}× ({each['fewer'].min():.2f}–{each['fewer'].max():.2f})",
            f"{each['neighbourhood_bias'].mean():.3f}",
            f"{each['fit'].mean():.2f}",
            f"{each['no_image_rate'].mean():.0%}",
            f"{each['most_on_one'].max():.0f}",
            f"{each['most_at_end'].max():.0f}",
        ]


def plot(results: Results, path: str) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4.4), layout="constrained")
    axes = figure.subplots()
    for participant, colour in list(PARTICIPANTS.items())[:-1]:  # a random picker's fit says nothing
        limits = (PAPER, *LIMITS)
        fits = [results[participant, limit]["fit"].mean() for limit in limits]
        gains = [fewer(results, participant, limit) for limit in limits]
        axes.plot(fits, gains, "o-", color=colour, markersize=4, label=f"{participant} participant")
        default = limits.index(DEFAULT)
        axes.plot(fits[default], gains[default], "o", color=colour, markersize=11, fillstyle="none")
        for limit, point in zip(limits, zip(fits, gains, strict=True), strict=True):
            offset = (-6, -13) if participant == "reluctant" else (4, 7)
            text = str(limit) if limit else name_of(limit)
            side = "right" if participant == "reluctant" and not limit else "left"
            axes.annotate(text, point, offset, textcoords="offset points", color=colour, fontsize=8, ha=side)
    axes.set(xlabel="Fit: the chance that a picked painting gives the wanted sign", ylim=0.6)
    axes.set(ylabel="Times fewer tasks, for the paper's balance")
    axes.set_title("A simulation. Numbers are limits per painting, and rings mark the default.", fontsize=9, loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper right")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "diptych"}):
        figure.savefig(path, metadata={"Date": None} if path.endswith(".svg") else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--plot", metavar="FILE", nargs="+", default=[], help="SVG or PNG.")
    options = parser.parse_args()
    use_installation()
    results = measure(list(options.seeds))
    header = ["Participant", "Study", "Tasks", "Fewer (range)", "Bias", "Fit", "No image", "Most on one", "At the end"]
    print_table(header, rows(results))
    for path in options.plot:
        plot(results, path)


if __name__ == "__main__":
    main()
