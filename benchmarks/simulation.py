"""Adaptive order against the paper's, on the data in DIPTYCH_HOME. Prints a table, and can draw the curves."""

import argparse
from collections.abc import Iterator
from statistics import fmean
from typing import Any

import numpy as np

from benchmarks.common import print_table, use_installation

LIMITS = (5, 20, 100)
Curve = list[dict[str, Any]]


def at(curve: Curve, tasks: float, figure: str) -> float:
    return float(np.interp(tasks, [point["tasks"] for point in curve], [point[figure] for point in curve]))


def rows(runs: dict[tuple[str, str, int], list[Curve]]) -> Iterator[list[str]]:
    from collector.balance.simulation import tasks_to_reach

    for (participant, policy, limit), curves in runs.items():
        papers = runs[participant, "paper", 5]
        full = papers[0][-1]["tasks"]
        # Each seed is held to the bias at which the paper's policy ends with that seed.
        needed = [
            full if policy == "paper" else tasks_to_reach(curve, paper[-1]["neighbourhood_bias"]) or full
            for curve, paper in zip(curves, papers, strict=True)
        ]
        there = {
            figure: fmean(at(curve, tasks, figure) for curve, tasks in zip(curves, needed, strict=True))
            for figure in curves[0][0]
        }
        yield [
            participant,
            f"{policy}, {limit}",
            f"{fmean(needed):,.0f}",
            f"{full / fmean(needed):.2f}× ({full / max(needed):.2f}–{full / min(needed):.2f})",
            f"{there['neighbourhood_bias']:.3f}",
            f"{there['positive']:.0%} / {there['negative']:.0%}",
            f"{there['biased_share']:.0%}",
            f"{there['most_on_one']:.0f}",
        ]


def plot(runs: dict[tuple[str, str, int], list[Curve]], path: str) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    lines = {("paper", 5): "#666666", ("adaptive", 5): "#0072b2", ("adaptive", 100): "#d55e00"}
    for (policy, limit), colour in lines.items():
        curves = runs["standard", policy, limit]
        tasks = [point["tasks"] for point in curves[0]]
        bias = np.array([[point["neighbourhood_bias"] for point in curve] for curve in curves])
        axes.plot(tasks, bias.mean(0), color=colour, label=f"{policy} order, at most {limit} per anchor")
        axes.fill_between(tasks, bias.min(0), bias.max(0), color=colour, alpha=0.15, linewidth=0)
        if policy == "paper":
            axes.axhline(bias[:, -1].mean(), color=colour, linestyle=":", linewidth=1)
    axes.set(xlabel="Simulated tasks", ylabel="Neighbourhood bias", ylim=0, xlim=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "diptych"}):
        figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--plot", metavar="FILE.svg")
    options = parser.parse_args()
    use_installation()
    from collector.balance.forecast import simulate_study

    runs = {
        (participant, policy, limit): [
            simulate_study(policy=policy, per_anchor=limit, seed=seed, participant=participant)["curve"]
            for seed in options.seeds
        ]
        for participant in ("standard", "random", "selective")
        for policy, limit in (("paper", 5), *(("adaptive", limit) for limit in LIMITS))
    }
    header = [
        "Participant",
        "Order, limit",
        "Tasks",
        "Fewer (range)",
        "Bias",
        "Positive / negative",
        "Biased",
        "Most on one",
    ]
    print_table(header, rows(runs))
    if options.plot:
        plot(runs, options.plot)


if __name__ == "__main__":
    main()
