"""The charts of the dataset's balance."""

from collections.abc import Callable
from typing import Any

from annotation_ui.console import charts
from annotation_ui.console.charts import Chart, Series
from collector.labels.label_set import LabelSet
from collector.models import Label

SETS = {"first": "Imported and first impressions", "contrastive": "Contrastive", "combined": "Combined"}
SET_COLOURS = (charts.BEFORE, charts.CONTRASTIVE, charts.NOW)
# Negative emotions are dashed too, so that no line is told apart by colour alone from one of the other sign.
LINE_COLOURS = {
    1: (charts.ORANGE, charts.VERMILION, charts.GREEN, charts.PURPLE),
    -1: (charts.BLACK, charts.GREEN, charts.SKY, charts.BLUE),
    0: (charts.GREY, charts.SKY, charts.BLACK),
}


def distributions(figures: dict[str, Any], labels: LabelSet) -> list[Chart]:
    sets = dict(zip(SETS.values(), (figures["first_impressions"], figures["contrastive"], figures), strict=True))

    def share(each: dict[str, Any], counted: list[Label]) -> float:
        # Just after a label has been added or renamed, the figures do not have it yet.
        return sum(each["emotions"].get(label.key, 0) for label in counted) / max(each["annotations"], 1)

    emotions = [
        Series(name, [share(each, [label]) for label in labels], colour)
        for (name, each), colour in zip(sets.items(), SET_COLOURS, strict=True)
    ]
    neither = [label for label in labels if not label.pole]
    signs = [
        Series("Positive", [each["positive"] for each in sets.values()], charts.ORANGE),
        Series("Neither", [share(each, neither) for each in sets.values()], "#cfcfcf"),
        Series("Negative", [each["negative"] for each in sets.values()], charts.BLUE),
    ]
    names = [f"{name.split()[0]} ({each['annotations']:,})" for name, each in sets.items()]
    note = "“Imported” also holds the first impressions collected here."
    return [
        Chart("Emotions", "bar", [label.key for label in labels], emotions, unit="percent", axis="Emotion"),
        Chart("Positive and negative", "stack", names, signs, unit="percent", axis="Data", note=note),
    ]


def over_time(timeline: dict[str, Any], which: str, labels: LabelSet) -> list[Chart]:
    parts = [timeline[name] for name in ("first", "contrastive") if which in (name, "combined")]
    totals = [[sum(counts) for counts in zip(*rows, strict=True)] for rows in zip(*parts, strict=True)]

    def share(counted: list[Label]) -> list[float | None]:
        numbers = {label.number for label in counted}
        return [
            sum(n for number, n in enumerate(row) if number in numbers) / sum(row) if sum(row) else None
            for row in totals
        ]

    by_pole = {pole: [label for label in labels if label.pole == pole] for pole in LINE_COLOURS}
    signs = [
        Series("Positive", share(by_pole[1]), charts.ORANGE),
        Series("Negative", share(by_pole[-1]), charts.BLUE, True),
    ]
    # More lines than there are colours could not be told apart.
    emotions = [
        Series(label.key, share([label]), colour, pole < 0)
        for pole, colours in LINE_COLOURS.items()
        for label, colour in zip(_commonest(by_pole[pole], share, len(colours)), colours, strict=False)
    ]
    note = SETS[which]
    shown = (
        f"{note}. The commonest of each pole: {len(emotions)} of {len(labels)}."
        if len(emotions) < len(labels)
        else note
    )
    return [
        Chart("Emotions over time", "time", timeline["times"], emotions, unit="percent", note=shown),
        Chart("Positive and negative over time", "time", timeline["times"], signs, unit="percent", note=note),
    ]


def _commonest(labels: list[Label], share: Callable[[list[Label]], list[float | None]], most: int) -> list[Label]:
    kept = sorted(labels, key=lambda label: -sum(filter(None, share([label])[-1:])))[:most]
    return [label for label in labels if label in kept]


def by_group(groups: list[dict[str, Any]], kind: str) -> list[Chart]:
    """Before and now, for the largest styles or tags."""
    if not groups:
        return []
    largest = sorted(groups, key=lambda group: -group["now"]["annotated_paintings"])[:40]
    note = f"The {len(largest)} largest of {len(groups)}." if len(groups) > len(largest) else ""

    def chart(title: str, figure: str, unit: Any) -> Chart:
        series = [
            Series(moment.title(), [group[moment][figure] for group in largest], colour)
            for moment, colour in (("before", charts.BEFORE), ("now", charts.NOW))
        ]
        names = [group["name"] for group in largest]
        return Chart(f"{title} by {kind}", "row", names, series, unit=unit, axis=kind.title(), note=note)

    return [
        chart("Neighbourhood bias", "neighbourhood_bias", "decimal"),
        chart("Neighbourhood entropy", "neighbourhood_entropy", "decimal"),
        chart("Biased paintings", "biased_paintings", "count"),
    ]
