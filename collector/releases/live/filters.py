"""Which of the live rows somebody wants."""

import datetime
from typing import Literal

import polars as pl
from pydantic import BaseModel, Field

from collector.core.errors import InputError
from collector.labels.setup import current_labels
from collector.languages.codes import language_code
from collector.models import Source, Study


class Filters(BaseModel):
    """A row must pass every filter. One that is given several times takes any of its values."""

    study: list[str] = Field(default=[], description="A study's short name.")
    source: list[str] = Field(default=[], description="An imported file's name.")
    collected: bool | None = Field(
        default=None, description="True for the rows collected here, false for the imported ones."
    )
    language: list[str] = Field(default=[], description="A language's tag or name.")
    emotion: list[str] = Field(default=[], description="A label's key or name.")
    version: list[Literal["old", "new"]] = Field(
        default=[], description="old for first impressions, new for contrastive rows."
    )
    split: list[Literal["train", "val", "test", "test_40"]] = []
    art_style: list[str] = []
    painting: list[str] = Field(default=[], description="A painting's name, or its style/name.")
    participant: list[str] = Field(default=[], description="A pseudonym.")
    since: datetime.date | None = Field(default=None, description="The first day to include.")
    until: datetime.date | None = Field(default=None, description="The last day to include.")

    def checked(self) -> Filters:
        """Return them with the table's spellings. A slip of the pen is refused, or it would look like no data."""
        labels, keys = current_labels(), []
        for given in self.emotion:
            if not (label := labels.find(given)):
                raise InputError(f'"{given[:40]}" is not one of the labels ({labels}).')
            keys.append(label.key)
        for what, wanted, known in (
            ("study", self.study, Study.objects.values_list("slug", flat=True)),
            ("imported file", self.source, Source.objects.values_list("name", flat=True)),
        ):
            if wanted and (unknown := set(wanted).difference(known)):
                raise InputError(f'No {what} is called "{min(unknown)[:60]}".')
        languages = [language_code(given.strip()) for given in self.language]
        return self.model_copy(update={"emotion": keys, "language": languages})

    def conditions(self) -> list[pl.Expr]:
        listed = {name: values for name, values in self if isinstance(values, list) and values}
        found = [pl.col(name).is_in(values) for name, values in listed.items() if name != "painting"]
        if self.painting:
            full_name = pl.col("art_style") + "/" + pl.col("painting")
            found.append(pl.col("painting").is_in(self.painting) | full_name.is_in(self.painting))
        if self.collected is not None:
            found.append(pl.col("source").is_null() == self.collected)
        if self.since:
            found.append(pl.col("date") >= self.since)
        if self.until:
            found.append(pl.col("date") <= self.until)
        return found
