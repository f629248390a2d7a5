"""The charts of one contrastive study."""

from typing import Any

from annotation_ui.console import charts
from annotation_ui.console.charts import Chart, Series
from collector.labels.setup import current_setup


def choices(figures: dict[str, Any]) -> list[Chart]:
    def counts(title: str, values: list[int], axis: str, name: str, note: str, *, open_ended: bool = True) -> Chart:
        labels: list[Any] = list(range(1, len(values) + 1))
        if open_ended:
            labels[-1] = f"{len(values)}+"
        return Chart(title, "bar", labels, [Series(name, values)], axis=axis, note=note)

    say = current_setup().say
    piling = (
        f"Paintings chosen: {figures['paintings_chosen']:,}. The most on one is {figures['most_on_one']:,}, "
        f"and the top tenth hold {figures['top_tenth_share']:.0%} of the picks."
    )
    return [
        counts(
            "Picks by grid position",
            figures["by_position"],
            "Position",
            "Picks",
            "Grids are shuffled, so a slope here shows a habit and not the paintings.",
            open_ended=False,
        ),
        counts(
            "Picks by neighbour rank",
            figures["by_rank"],
            "Rank",
            "Picks",
            "1 is the most similar. Ranks past 24 fill in for paintings that were at the limit, or could not be shown.",
        ),
        counts("How answers pile up", figures["by_pile"], say("Answers on a painting"), say("Paintings"), piling),
    ]


def budgets(plan: dict[str, Any]) -> Chart:
    curve = plan["curve"]
    series = [
        Series("Expected", [point["bias"] for point in curve]),
        Series("At best", [point["bias_low"] for point in curve], charts.SKY, dashed=True),
        Series("At worst", [point["bias_high"] for point in curve], charts.GREY, dashed=True),
    ]
    if plan["target"] is not None:
        series.append(Series("Target", [plan["target"]] * len(curve), charts.VERMILION, dashed=True))
    return Chart(
        "What a budget buys",
        "line",
        [float(point["money"]) if plan["pay"] else point["tasks"] for point in curve],
        series,
        unit="decimal",
        axis=f"Money from now on, in {plan['currency']}" if plan["pay"] else "Tasks from now on",
        note="Neighbourhood bias, where 0 is balanced, in a simulation. Real people will differ.",
    )
