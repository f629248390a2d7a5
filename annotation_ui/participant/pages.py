"""Renders each page of the participant's path, for real visits and for previews alike."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from collector.collecting import study_texts
from collector.collecting.kinds import kind_of
from collector.collecting.kinds.base import Question
from collector.core.edits import version_of
from collector.crowd import checks, recruiters, visits
from collector.crowd.recruiters import Reason
from collector.labels.setup import Setup
from collector.languages.codes import own_name
from collector.languages.phrasebook import Phrasebook, to_translate
from collector.languages.phrasebook import translate as _
from collector.models import Release, Study, Visit

REASONS = {
    Reason.BAD_LINK: (
        400,
        to_translate("This link is incomplete. Please open the study from the site where you found it."),
    ),
    Reason.FOREIGN_STUDY: (
        403,
        to_translate("This link belongs to a different study. Please tell the researcher."),
    ),
    Reason.UNVERIFIED: (
        403,
        to_translate("We could not confirm this link. Please open the study again from the site where you found it."),
    ),
    Reason.TRY_LATER: (
        503,
        to_translate("We could not check your link just now. Please try again in a minute."),
    ),
    Reason.NOT_OPEN: (
        200,
        to_translate("This study is not taking new participants at the moment. Please try again later."),
    ),
    Reason.FULL: (
        200,
        to_translate("This study has no more paintings for you. Thank you for your interest."),
    ),
    Reason.TOOK_PART: (
        403,
        to_translate("This study is only for people who have not taken part before. Thank you for your interest."),
    ),
    Reason.ENDED: (
        403,
        to_translate("This submission has already ended at Prolific, so it cannot begin the study."),
    ),
    Reason.TOO_MANY: (
        429,
        to_translate("Many people have just joined from your network. Please try again in an hour."),
    ),
}
# A recruited person's place would time out while they waited, so they are not asked to come back later.
NO_PLACE_NOW = to_translate("This study cannot take you at the moment. Thank you for your interest.")
MAY_WORK_NEXT_TIME = (Reason.BAD_LINK, Reason.UNVERIFIED, Reason.TRY_LATER)
POLICY = (
    "default-src 'none'; img-src 'self'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
WAIT_REFRESH_SECONDS = 10


def strict_page(request: HttpRequest, template: str, context: Mapping[str, Any], status: int = 200) -> HttpResponse:
    nonce = secrets.token_urlsafe(12)
    response = render(request, f"{template}.html", {**context, "nonce": nonce}, status=status, using="jinja2")
    response["Content-Security-Policy"] = POLICY.format(nonce=nonce)
    response["Cache-Control"] = "no-store"
    return response


def form_status(request: HttpRequest, *, refused: bool, saved: bool) -> int:
    """The status of a reply. For a form that is shown again: 409 if it was posted over a different saved answer."""
    if saved and request.method == "POST":
        return 409
    return 422 if refused else 200


@dataclass
class Pages:
    request: HttpRequest
    study: Study
    setup: Setup
    base: str
    language: str
    visit: Visit | None = None
    person: int | None = None  # the participant whom this browser remembers
    preview: bool = False

    def render(self, template: str, status: int = 200, **context: Any) -> HttpResponse:
        shared = {
            "study": self.study,
            "base": self.base,
            "visit": self.visit,
            "preview": self.preview,
            "drafts": bool(self.visit) and not self.preview,
            "hand_over": self._hand_over_link,
        }
        return strict_page(self.request, f"participant/{template}", shared | context, status)

    def _hand_over_link(self) -> str:
        """The link that starts a different person.

        It names whom it replaces, so that going back to it does not start yet another person.
        """
        if self.study.recruited or not self.person:
            return ""
        return f"{self.base}?again=someone-else&after={self.person}"

    @property
    def phrasebook(self) -> Phrasebook:
        return self.setup.phrasebook(self.language)

    @property
    def texts(self) -> dict[str, Any]:
        """The study's texts in the page's language, as they were when the visit began."""
        return (self.visit.text_version.texts if self.visit else study_texts.current_texts(self.study))[self.language]

    def of_stage(self, stage: str, *, tries_used: int = 0, releases: Sequence[Release] = ()) -> HttpResponse:
        """The page of any stage but the tasks."""
        match stage:
            case Visit.Stage.TUTORIAL:
                return self.tutorial(tries_used=tries_used)
            case Visit.Stage.QUESTIONS:
                return self.questions()
            case Visit.Stage.DEBRIEF:
                return self.debrief()
            case Visit.Stage.FAILED_CHECK:
                return self.failed_check()
            case Visit.Stage.WITHDRAWN:
                return self.withdrawn(releases)
        return self.complete(just_now="finished" in self.request.GET)

    def turned_away(self, reason: Reason) -> HttpResponse:
        status, message = REASONS[reason]
        if self.study.recruited and reason in (Reason.NOT_OPEN, Reason.TOO_MANY):
            message = NO_PLACE_NOW
        return self.render(
            "turned_away",
            status,
            message=_(message),
            took_part=reason == Reason.TOOK_PART,
            last_resort=reason in MAY_WORK_NEXT_TIME,
            **self._leaving(self.study.declined_code, ""),
        )

    def consent(self, signed_entry: str, *, changed: bool = False, handing_over: bool = False) -> HttpResponse:
        texts = study_texts.current_texts(self.study)
        return self.render(
            "consent",
            422 if changed else 200,
            texts=texts[self.language],
            offer=study_texts.offer(self.study),
            entry=signed_entry,
            changed=changed,
            handing_over=handing_over,
            languages=[(tag, own_name(tag)) for tag in self.study.languages],
        )

    def tutorial(self, *, tries_used: int, incomplete: bool = False) -> HttpResponse:
        return self.render(
            "tutorial",
            422 if incomplete else 200,
            texts=self.texts,
            questions=[
                self._with_reply(each) for each in checks.comprehension_questions(self.study) if self.study.has_checks
            ],
            shows_anchor_votes=kind_of(self.study).shows_neighbours and not self.study.hide_votes,
            attempt=tries_used + 1,
            incomplete=incomplete,
        )

    def _with_reply(self, question: Question) -> tuple[Question, str]:
        return question, self.request.POST.get(question.name, "")

    def attention(self, number: int, *, incomplete: bool = False) -> HttpResponse:
        question = checks.attention_question(number)
        return self.render(
            "attention", 422 if incomplete else 200, question=question, number=number, incomplete=incomplete
        )

    def waiting(self) -> HttpResponse:
        assert self.visit
        response = self.render("waiting", may_stop=visits.may_stop_waiting(self.visit))
        response["Refresh"] = str(WAIT_REFRESH_SECONDS)
        return response

    def questions(self, *, too_long: bool = False, saved: dict[str, str] | None = None) -> HttpResponse:
        asked = [
            (question, self.request.POST.get(f"reply-{number}", ""))
            for number, question in enumerate(self.texts["questions"])
        ]
        return self.render(
            "questions",
            form_status(self.request, refused=too_long, saved=bool(saved)),
            questions=asked,
            limit=visits.MAX_REPLY_CHARACTERS,
            too_long=too_long,
            saved=saved,
            saved_fields={
                f"reply-{number}": (saved or {}).get(heading, "")
                for number, heading in enumerate(study_texts.headings(self.texts["questions"]))
            },
            version=version_of(saved),
        )

    def debrief(self) -> HttpResponse:
        return self.render("debrief", texts=self.texts)

    def complete(self, *, just_now: bool = False) -> HttpResponse:
        assert self.visit
        leaving = self._leaving(self.study.completion_code, self.visit.recruiter_participant_id)
        ran_out = self.visit.tasks_done < self.visit.tasks_due
        response = self.render("complete", texts=self.texts, ran_out=ran_out, **leaving)
        if just_now and leaving["return_url"]:
            response["Refresh"] = f"5; url={leaving['return_url']}"
        return response

    def declined(self, person: str, *, took_part: bool = False) -> HttpResponse:
        message = _("You chose not to take part. Nothing about you has been stored.")
        if took_part:
            message = _("You chose not to take part this time. What you gave in an earlier visit is still stored.")
        return self.render("exit", message=message, **self._leaving(self.study.declined_code, person))

    def failed_check(self) -> HttpResponse:
        assert self.visit
        message = _("Your answers did not match the instructions, so the study ends here. This is not a rejection.")
        leaving = self._leaving(self.study.failed_check_code, self.visit.recruiter_participant_id)
        return self.render("exit", message=message, **leaving)

    def withdrawn(self, releases: Sequence[Release] = ()) -> HttpResponse:
        """The page after a withdrawal. Somebody who finished before withdrawing still needs their code."""
        assert self.visit
        message = _("You have withdrawn, and your answers have been removed.")
        code = self.study.completion_code if self.visit.counts_as_finished else self.study.declined_code
        leaving = self._leaving(code, self.visit.recruiter_participant_id)
        return self.render("exit", message=message, releases=releases, **leaving)

    def _leaving(self, code: str, person: str) -> dict[str, Any]:
        if not self.study.recruited:
            return {"code": "", "return_url": ""}
        return {
            "code": code,
            "return_url": "" if self.preview else recruiters.return_url(self.study, code, person),
        }
