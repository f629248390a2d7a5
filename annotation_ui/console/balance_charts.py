"""The charts of the dataset's balance."""

from typing import Any

from annotation_ui.console import charts
from annotation_ui.console.charts import Chart, Series
from collector.emotions import LABELS, NEGATIVE, POSITIVE, Emotion

SETS = {"first": "Imported and first impressions", "contrastive": "Contrastive", "combined": "Combined"}
SET_COLOURS = (charts.BEFORE, charts.CONTRASTIVE, charts.NOW)
# Negative emotions are dashed too, so that no line is told apart by colour alone from one of the other sign.
LINE_COLOURS = (
    charts.ORANGE, charts.VERMILION, charts.GREEN, charts.PURPLE, charts.BLACK, charts.GREEN, charts.SKY, charts.BLUE,
    charts.GREY,
)  # fmt: skip


def distributions(figures: dict[str, Any]) -> list[Chart]:
    sets = dict(zip(SETS.values(), (figures["first_impressions"], figures["contrastive"], figures), strict=True))
    shares = {
        name: [each["emotions"][label] / max(each["annotations"], 1) for label in LABELS] for name, each in sets.items()
    }
    emotions = [Series(name, shares[name], colour) for name, colour in zip(sets, SET_COLOURS, strict=True)]
    signs = [
        Series("Positive", [each["positive"] for each in sets.values()], charts.ORANGE),
        Series("Something else", [each[Emotion.SOMETHING_ELSE] for each in shares.values()], "#cfcfcf"),
        Series("Negative", [each["negative"] for each in sets.values()], charts.BLUE),
    ]
    names = [f"{name.split()[0]} ({each['annotations']:,})" for name, each in sets.items()]
    return [
        Chart("The nine emotions", "bar", LABELS, emotions, unit="percent", axis="Emotion"),
        Chart(
            "Positive and negative", "stack", names, signs, unit="percent", axis="Data",
            note="“Imported” also holds the first impressions collected here.",
        ),
    ]  # fmt: skip


def over_time(timeline: dict[str, Any], which: str) -> list[Chart]:
    parts = [timeline[name] for name in ("first", "contrastive") if which in (name, "combined")]
    totals = [[sum(counts) for counts in zip(*rows, strict=True)] for rows in zip(*parts, strict=True)]

    def share(columns: slice) -> list[float | None]:
        return [sum(row[columns]) / sum(row) if sum(row) else None for row in totals]

    signs = [Series("Positive", share(POSITIVE), charts.ORANGE), Series("Negative", share(NEGATIVE), charts.BLUE, True)]
    emotions = [
        Series(emotion.label, share(slice(emotion, emotion + 1)), LINE_COLOURS[emotion], emotion.sign < 0)
        for emotion in Emotion
    ]
    return [
        Chart("Emotions over time", "time", timeline["times"], emotions, unit="percent", note=SETS[which]),
        Chart("Positive and negative over time", "time", timeline["times"], signs, unit="percent", note=SETS[which]),
    ]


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
