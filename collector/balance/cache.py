"""What the statistics job has read. It is kept between runs, so that following answers reads only those."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

import polars as pl

from collector.balance.campaign import Campaign, load_campaign
from collector.balance.figures import Figures
from collector.balance.progress import load_answers, picks_of, study_figures
from collector.balance.snapshot import Snapshot, load_snapshot
from collector.models import Study

# Answers are read again for this long, which covers one that was stamped well before it committed.
OVERLAP = timedelta(seconds=60)


@dataclass
class Cache:
    """Make and update it inside a database snapshot."""

    as_of: datetime
    revision: str | None
    snapshot: Snapshot
    answers: dict[int, pl.DataFrame] = field(default_factory=dict)
    figures: dict[int, dict[str, Any]] = field(default_factory=dict)
    campaigns: dict[int, Campaign] = field(default_factory=dict)
    by_language: dict[str, Figures] = field(default_factory=dict)  # of those whose votes have not changed since

    @classmethod
    def of_everything(cls, as_of: datetime, revision: str | None, studies: list[Study]) -> Cache:
        cache = cls(as_of, revision, load_snapshot())
        adaptive = set(Study.running_contrastive().filter(order=Study.Order.ADAPTIVE))
        for study in studies:
            answers = cache.answers[study.pk] = load_answers(study)
            cache.figures[study.pk] = study_figures(study, answers, cache.snapshot.tallies.labels)
            cache.snapshot.members(study)  # read now, in the same transaction
            if study in adaptive:
                cache.campaigns[study.pk] = load_campaign(study, cache.snapshot, picks_of(answers))
        return cache

    def follow_answers(self, as_of: datetime, studies: list[Study]) -> None:
        """Read the new answers. Any other change moves the revision, after which everything is read again."""
        since, self.as_of = self.as_of - OVERLAP, as_of
        recent = {study: answers for study in studies if (answers := load_answers(study, since)).height}
        chosen = {pk for answers in recent.values() for pk in answers["choice"].drop_nulls()}
        for language in self.snapshot.follow(chosen):
            self.by_language.pop(language, None)
        for study, answers in recent.items():
            earlier = self.answers[study.pk].join(answers, on="id", how="anti")
            self.answers[study.pk] = pl.concat([earlier, answers])
            self.figures[study.pk] = study_figures(study, self.answers[study.pk], self.snapshot.tallies.labels)
            if campaign := self.campaigns.get(study.pk):
                campaign.follow(set(answers["anchor"]), picks_of(self.answers[study.pk]))
