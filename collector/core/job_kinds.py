"""Every kind of job, each declared once: its lane, the function that does it, and how it is run."""

from enum import StrEnum
from typing import Any

from django.utils.module_loading import import_string

from collector.models import Job

QUICK, HEAVY = Job.Lane.QUICK, Job.Lane.HEAVY
# A notable job stays on the Jobs page. A routine one comes so often that its row is soon deleted. One that runs
# alongside is routine and waits for another service, so it gets a thread, where it holds up no other job.
IS_NOTABLE, IS_ROUTINE, RUNS_ALONGSIDE = "notable", "routine", "alongside"


class Kind(StrEnum):
    """Job rows store the first value, so it never changes."""

    STATISTICS = "statistics", QUICK, IS_ROUTINE, "balance.statistics.refresh_statistics"
    FOLLOW_ANSWERS = "follow_answers", QUICK, IS_ROUTINE, "balance.statistics.follow_answers"
    FORECAST = "forecast", HEAVY, IS_ROUTINE, "balance.forecast.refresh_forecast"
    COMPARE_CAPTIONS = "compare_captions", HEAVY, IS_ROUTINE, "reporting.comparing.refresh_comparisons"
    EXPIRE_LEASES = "expire_leases", QUICK, IS_ROUTINE, "collecting.leases.expire_leases"
    SCREEN = "screen", QUICK, IS_ROUTINE, "crowd.flags.screening.screen"
    SCREEN_RELEVANCE = "screen_relevance", HEAVY, IS_ROUTINE, "crowd.flags.relevance.score_relevance"
    SETTLE_PERSON = "settle_person", QUICK, IS_ROUTINE, "crowd.inclusion.settle_person"
    SETTLE_BULK = "settle_bulk", QUICK, IS_ROUTINE, "crowd.bulk_settling.finish"
    SYNC_PROLIFIC = "sync_prolific", QUICK, RUNS_ALONGSIDE, "crowd.syncing.sync_studies"
    FOLLOW_RECRUITING = "follow_recruiting", QUICK, RUNS_ALONGSIDE, "crowd.recruiting.follow_recruiting"
    TIDY = "tidy", QUICK, IS_ROUTINE, "tidying.tidy"
    EMPTY_LOG = "empty_log", QUICK, IS_ROUTINE, "core.write_ahead_log.empty"
    IMPORT_PAINTINGS = "import_paintings", HEAVY, IS_NOTABLE, "imports.as_jobs.import_source"
    IMPORT_ANNOTATIONS = "import_annotations", HEAVY, IS_NOTABLE, "imports.as_jobs.import_upload"
    UNDO_IMPORT = "undo_import", HEAVY, IS_NOTABLE, "imports.paintings.undo_import"
    EMBED = "embed", HEAVY, IS_ROUTINE, "similarity.embedding.embed_range"
    RELEASE = "release", HEAVY, IS_NOTABLE, "releases.freezing.freeze_requested"
    ANALYSE = "analyse", HEAVY, IS_NOTABLE, "research.analyses.run_analysis"
    TRAIN_SPEAKER = "train_speaker", HEAVY, IS_NOTABLE, "research.speakers.evaluation.train_and_evaluate"
    COMPARE_SPEAKERS = "compare_speakers", HEAVY, IS_NOTABLE, "research.speakers.evaluation.compare_requested"
    TEACH_CATEGORIES = "teach_categories", QUICK, IS_ROUTINE, "research.teaching.categories.train_categories"
    WARM_CATEGORIES = "warm_categories", QUICK, IS_ROUTINE, "research.teaching.categories.warm_up"
    PUBLISH_TAG = "publish_tag", QUICK, IS_ROUTINE, "research.teaching.categories.publish_tag"
    TAG_NEW_PAINTINGS = "tag_new_paintings", QUICK, IS_ROUTINE, "research.teaching.categories.tag_new_paintings"
    TEACH_TEXTS = "teach_texts", HEAVY, IS_ROUTINE, "research.teaching.texts.train_texts"
    TEACH_SEARCH = "teach_search", HEAVY, IS_ROUTINE, "research.teaching.texts.search"
    WARM_TEXTS = "warm_texts", HEAVY, IS_ROUTINE, "research.teaching.texts.warm_up"

    lane: str
    manner: str
    handler: str

    def __new__(cls, stored_as: str, lane: str = "", manner: str = "", handler: str = "") -> Kind:
        kind = str.__new__(cls, stored_as)
        kind._value_, kind.lane, kind.manner, kind.handler = stored_as, lane, manner, f"collector.{handler}"
        return kind

    def perform(self, **arguments: Any) -> Any:
        """Do the work. The function is imported only now, so that only some processes load torch."""
        return import_string(self.handler)(**arguments)


ROUTINE = [kind for kind in Kind if kind.manner != IS_NOTABLE]
