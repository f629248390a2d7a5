"""What the statistics job has read. It is kept between runs, so that following answers reads only those."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

import polars as pl

from collector.annotations.votes import load_votes
from collector.balance.campaign import Campaign, load_campaign
from collector.balance.progress import load_answers, picks_of, study_figures
from collector.balance.snapshot import Landscape, load_landscape
from collector.models import Study

# Answers are read again for this long, which covers one that was stamped well before it committed.
OVERLAP = timedelta(seconds=60)


@dataclass
class Survey:
    """Make and update it inside a snapshot."""

    as_of: datetime
    revision: str | None
    landscape: Landscape
    answers: dict[int, pl.DataFrame] = field(default_factory=dict)
    figures: dict[int, dict[str, Any]] = field(default_factory=dict)
    campaigns: dict[int, Campaign] = field(default_factory=dict)

    @classmethod
    def of_everything(cls, as_of: datetime, revision: str | None, studies: list[Study]) -> "Survey":
        survey = cls(as_of, revision, load_landscape())
        adaptive = set(Study.running_contrastive().filter(order=Study.Order.ADAPTIVE))
        for study in studies:
            answers = survey.answers[study.pk] = load_answers(study)
            survey.figures[study.pk] = study_figures(study, answers)
            if study in adaptive:
                survey.campaigns[study.pk] = load_campaign(study, survey.landscape, picks_of(answers))
        return survey

    def follow_answers(self, as_of: datetime, studies: list[Study]) -> None:
        """Every other kind of change moves the revision, which takes a survey of everything."""
        since, self.as_of = self.as_of - OVERLAP, as_of
        recent = {study: answers for study in studies if (answers := load_answers(study, since)).height}
        chosen = {pk for answers in recent.values() for pk in answers["choice"].drop_nulls()}
        self.landscape.take_votes(sorted(chosen), load_votes(chosen))
        for study, answers in recent.items():
            earlier = self.answers[study.pk].join(answers, on="id", how="anti")
            self.answers[study.pk] = pl.concat([earlier, answers])
            self.figures[study.pk] = study_figures(study, self.answers[study.pk])
            if campaign := self.campaigns.get(study.pk):
                campaign.follow(set(answers["anchor"]), picks_of(self.answers[study.pk]))
