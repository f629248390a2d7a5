"""A study's settings and their rules. The command, the file, the console's form and the API all go by this."""

import math
import re
from typing import Annotated, Any

from pydantic import Field, StringConstraints, TypeAdapter, model_validator

from collector.collecting.kinds import kinds_to_choose_from
from collector.collecting.links import VALID_ID
from collector.collecting.study_texts import fixed_texts
from collector.core.errors import InputError
from collector.core.settings_files import Table, Text, WrongSettings, checked_by, validated
from collector.labels.setup import current_setup
from collector.languages.codes import language_code
from collector.languages.shapes import ONCE_EACH, Tag, Words
from collector.models import RecruiterDraft, Study

SECTIONS = {
    "Basics": ["title", "kind", "tasks_per_visit", "task_budget", "pay", "currency", "languages"],
    "Plan": ["seconds_per_task", "fee_percent"],
    "Anchors": [
        "per_anchor",
        "styles",
        "tag",
        "where",
        "votes_from",
        "min_first_impressions",
        "order",
        "candidates",
        "most_per_painting",
        "balance_target",
        "stop_at_target",
    ],
    "The answer": ["scales", "optional_explanation", "min_words", "max_characters", "hide_votes"],
    "Texts": ["texts"],
    "Quality": ["checks", "typing_evidence", "allow_returning", "lease_minutes", "joins_per_address"],
    "Recruiter": ["recruiter", "recruiter_study_ids", "completion_code", "declined_code", "failed_check_code"],
    "Prolific": ["signed_links", "workspace_id", "project_id"],
    "Generic recruiter": ["id_parameter", "study_parameter", "completion_url", "early_exit_url"],
}
KEYS = [key for keys in SECTIONS.values() for key in keys]
# Whoever has these could claim pay, so neither a release nor a copy has them.
PRIVATE = (
    "recruiter_study_ids",
    "workspace_id",
    "project_id",
    "completion_code",
    "declined_code",
    "failed_check_code",
    "completion_url",
    "early_exit_url",
)
MOST_SCALES, MOST_POINTS = 8, 11


def _check_scale_key(key: str) -> str:
    if not re.fullmatch("[a-z][a-z0-9_]{0,29}", key):
        raise InputError(
            "A scale's key has up to 30 small letters from a to z, digits or underscores, such as arousal."
        )
    return key


class Scale(Table):
    key: Annotated[str, checked_by(_check_scale_key)]
    low: int = Field(1, ge=-100, le=100)
    high: int = Field(7, ge=-100, le=100)
    question: Words = {}
    low_name: Words = {}
    high_name: Words = {}

    @model_validator(mode="after")
    def _has_points(self) -> Scale:
        if not 2 <= self.high - self.low + 1 <= MOST_POINTS:
            raise ValueError(f"A scale has 2 to {MOST_POINTS} points, from low up to high")
        self.model_fields_set.update(["low", "high"])  # stored, so that no later default can change them
        return self


class Texts(Table):
    title: Annotated[Text, StringConstraints(max_length=200)] = ""
    consent: Text = ""
    content_notice: Text = ""
    instructions: Text = ""
    examples: Text = ""
    questions: list[Text] = []
    debrief: Text = ""


def _distinct(values: list[str]) -> list[str]:
    return list(dict.fromkeys(values))


def _voters(given: list[str]) -> list[str]:
    return given if given == [Study.ALL_LANGUAGES] else _distinct([language_code(each.strip()) for each in given])


# The settings that are more than one value. The model's fields describe the others.
SHAPES: dict[str, Any] = {
    "languages": Annotated[list[Tag], Field(min_length=1), checked_by(_distinct)],
    "votes_from": Annotated[list[Text], checked_by(_voters)],
    "styles": list[Text],
    "where": dict[Text, Annotated[list[Text], Field(min_length=1)]],
    "scales": Annotated[list[Scale], Field(max_length=MOST_SCALES)],
    "texts": Annotated[dict[Tag, Texts], ONCE_EACH],
    "recruiter_study_ids": list[Text],
}
INNER_KEYS = [*Scale.model_fields, *Texts.model_fields]
_ADAPTERS = {key: TypeAdapter(shape) for key, shape in SHAPES.items()}


def settings_problems(study: Study) -> dict[str, str]:
    """Tidy the study's lists and tables, and return a message for the place of each setting that is wrong.

    The model's own validation covers single values.
    """
    problems: dict[str, str] = {}
    for key, shape in _ADAPTERS.items():
        try:
            setattr(study, key, validated(shape, getattr(study, key), at=key, keys=INNER_KEYS))
        except WrongSettings as error:
            problems |= error.problems
    if problems:
        return problems
    own = {language: {name: text for name, text in texts.items() if text} for language, texts in study.texts.items()}
    study.texts = {language: texts for language, texts in own.items() if texts}
    return _of_the_task(study) | _of_languages(study) | _of_recruiting(study)


def _of_the_task(study: Study) -> dict[str, str]:
    problems = {}
    if study.kind not in kinds_to_choose_from() and not study.checks_study_id:
        problems["kind"] = f"Choose from {', '.join(kinds_to_choose_from())}."
    if math.isnan(study.balance_target or 0):
        problems["balance_target"] = "Enter a number from 0 to 1."
    if math.isnan(study.fee_percent or 0):
        problems["fee_percent"] = "Enter a number from 0 to 200."
    if study.min_words * 4 > study.max_characters:
        problems["max_characters"] = "This leaves too little room for the fewest words."
    used = {scale["key"]: (other, scale) for other in _opened_with_scales(study) for scale in other.scales}
    for place, scale in enumerate(study.scales, 1):
        other, theirs = used.get(scale["key"], (study, scale))
        if scale["key"] in [each["key"] for each in study.scales[: place - 1]]:
            problems[f"scales[{place}].key"] = "An earlier scale has this key."
        elif (theirs["low"], theirs["high"]) != (scale["low"], scale["high"]):
            problems[f"scales[{place}].key"] = (
                f"The study {other} has {scale['key']} from {theirs['low']} to {theirs['high']}, and exports would "
                "mix the two in one column. Use that range, or another key."
            )
    return problems


def _opened_with_scales(study: Study) -> list[Study]:
    others = Study.objects.exclude(state=Study.State.DRAFT).exclude(pk=study.pk)
    return list(others.only("slug", "scales")) if study.scales else []


def _of_languages(study: Study) -> dict[str, str]:
    problems, setup = {}, current_setup()
    running = Study.objects.filter(pk=study.pk).exclude(state=Study.State.DRAFT)
    offered_already = running.values_list("languages", flat=True).first() or []
    has_own_consent = any("consent" in texts for texts in study.texts.values())
    for language in study.languages:
        if language not in offered_already and (missing := setup.phrasebook(language).missing):
            problems["languages"] = (
                f"{language} lacks {len(missing)} of the pages' strings. Download them on the console's Setup page, "
                "translate them, and load the file."
            )
        elif study.typing_evidence and {*fixed_texts(study).values()} & {*setup.phrasebook(language).missing}:
            problems["typing_evidence"] = (
                f"{language} lacks the paragraphs that tell participants of this. Download the strings on the "
                "console's Setup page, translate them, and load the file."
            )
        if has_own_consent and "consent" not in study.texts.get(language, {}):
            problems[f"texts.{language}.consent"] = (
                f"This study has a consent text of its own, so it needs one in {language} too, or those participants "
                "would agree to something else."
            )
    return problems


def _of_recruiting(study: Study) -> dict[str, str]:
    problems = {}
    for field in ("completion_url", "early_exit_url"):
        url = getattr(study, field)
        if url and not (url.isprintable() and re.fullmatch(r"https?://[\w.:-]+([/?#]\S*)?", url)):
            problems[field] = "Enter a full address that starts with https://."
    # An open study's currency is locked, and a blind check takes it from one.
    is_new = study.state == Study.State.DRAFT and not study.checks_study_id
    if is_new and study.recruiter == Study.Recruiter.PROLIFIC and study.currency == "EUR":
        problems["currency"] = "Prolific pays in GBP or USD only."
    if study.recruiter != Study.Recruiter.PROLIFIC and RecruiterDraft.objects.filter(study=study.pk).exists():
        problems["recruiter"] = "This study has a draft at Prolific. To use another recruiter, copy the study."
    if not all(VALID_ID.fullmatch(each) for each in study.recruiter_study_ids):
        problems["recruiter_study_ids"] = "Enter only the ids, such as 65f1c0de65f1c0de65f1c0de, and no address."
    if len({study.completion_code, study.declined_code, study.failed_check_code}) < 3:
        problems["completion_code"] = "The three codes must differ."
    if {study.id_parameter, study.study_parameter} & {"entry", "lang", "resume", "again", "finished"}:
        problems["id_parameter"] = "Diptych's own links use this name. Choose another."
    return problems
