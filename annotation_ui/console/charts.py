"""A chart's data, from which the page draws both the picture and a table of the same numbers."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from django.utils.text import slugify

# Okabe and Ito's colours, which stay distinct under colour blindness.
ORANGE, BLUE, GREEN, SKY = "#e69f00", "#0072b2", "#009e73", "#56b4e9"
VERMILION, PURPLE, GREY, BLACK = "#d55e00", "#cc79a7", "#8c8c8c", "#222222"
# Data sets differ in lightness as well as hue.
BEFORE, CONTRASTIVE, NOW = "#bdbdbd", VERMILION, "#12384d"
FORMATS = {"count": "{:,.0f}", "percent": "{:.1%}", "decimal": "{:.3f}"}


@dataclass
class Series:
    name: str
    values: Sequence[float | None]
    colour: str | Sequence[str] = BLUE
    dashed: bool = False


@dataclass
class Chart:
    title: str
    kind: Literal["bar", "row", "stack", "line", "time"]
    labels: Sequence[Any]
    series: list[Series] = field(default_factory=list)
    unit: Literal["count", "percent", "decimal"] = "count"
    axis: str = ""
    note: str = ""

    @property
    def id(self) -> str:
        return f"chart-{slugify(self.title)}"

    @property
    def data(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def rows(self) -> list[list[str]]:
        def heading(label: Any) -> str:
            return f"{datetime.fromtimestamp(label, UTC):%Y-%m-%d %H:%M:%S} UTC" if self.kind == "time" else str(label)

        def cell(value: float | None) -> str:
            return "–" if value is None else FORMATS[self.unit].format(value)

        return [
            [heading(label), *(cell(series.values[index]) for series in self.series)]
            for index, label in enumerate(self.labels)
        ]
