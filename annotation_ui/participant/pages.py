"""Renders each page of the participant's path, for real visits and for previews alike."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import escape
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from annotation_ui.participant.templating import translator
from annotation_ui.pictures import grant_pass, picture_url
from collector.catalog.renditions import LARGE, MEDIUM, THUMBNAIL
from collector.collecting.answers import NO_IMAGE
from collector.collecting.tasks import Picture, Task
from collector.collecting.words import WORD_PATTERN
from collector.crowd import checks, recruiters, visits, wording
from collector.crowd.recruiters import Refusal
from collector.emotions import BY_LABEL, Emotion
from collector.models import Study, Visit

EMOTION_NAMES = {
    Emotion.AMUSEMENT: gettext_noop("Amusement"),
    Emotion.AWE: gettext_noop("Awe"),
    Emotion.CONTENTMENT: gettext_noop("Contentment"),
    Emotion.EXCITEMENT: gettext_noop("Excitement"),
    Emotion.ANGER: gettext_noop("Anger"),
    Emotion.DISGUST: gettext_noop("Disgust"),
    Emotion.FEAR: gettext_noop("Fear"),
    Emotion.SADNESS: gettext_noop("Sadness"),
    Emotion.SOMETHING_ELSE: gettext_noop("Something else"),
}
REFUSALS = {
    Refusal.BAD_LINK: (
        400,
        gettext_lazy("This link is incomplete. Please open the study from the site where you found it."),
    ),
    Refusal.FOREIGN_STUDY: (
        403,
        gettext_lazy("This link belongs to a different study. Please tell the researcher."),
    ),
    Refusal.UNVERIFIED: (
        403,
        gettext_lazy("We could not confirm this link. Please open the study again from the site where you found it."),
    ),
    Refusal.TRY_LATER: (
        503,
        gettext_lazy("We could not check your link just now. Please try again in a minute."),
    ),
    Refusal.NOT_OPEN: (
        200,
        gettext_lazy("This study is not taking new participants at the moment. Please try again later."),
    ),
    Refusal.FULL: (
        200,
        gettext_lazy("This study has no more paintings for you. Thank you for your interest."),
    ),
    Refusal.TOOK_PART: (
        403,
        gettext_lazy("This study is only for people who have not taken part before. Thank you for your interest."),
    ),
    Refusal.TOO_MANY: (
        429,
        gettext_lazy("Many people have just joined from your network. Please try again in an hour."),
    ),
}
POLICY = (
    "default-src 'none'; img-src 'self'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
WAIT_REFRESH_SECONDS = 10


def strict_page(request: HttpRequest, template: str, context: Mapping[str, Any], status: int = 200) -> HttpResponse:
    nonce = secrets.token_urlsafe(12)
    response = render(
        request, f"participant/{template}.html", {**context, "nonce": nonce}, status=status, using="jinja2"
    )
    response["Content-Security-Policy"] = POLICY.format(nonce=nonce)
    response["Cache-Control"] = "no-store"
    return response


@dataclass
class Pages:
    request: HttpRequest
    study: Study
    base: str
    language: str
    visit: Visit | None = None
    preview: bool = False

    def render(self, template: str, status: int = 200, **context: Any) -> HttpResponse:
        shared = {"study": self.study, "base": self.base, "visit": self.visit, "preview": self.preview}
        return strict_page(self.request, template, shared | context, status)

    @property
    def texts(self) -> wording.Texts:
        return self.visit.wording.texts if self.visit else wording.current_texts(self.study)

    def refusal(self, refusal: Refusal) -> HttpResponse:
        status, message = REFUSALS[refusal]
        # A recruited person who finds no place needs a way to give theirs back.
        no_place = refusal in (Refusal.FULL, Refusal.NOT_OPEN, Refusal.TOOK_PART)
        leaving = self._leaving(self.study.declined_code, "") if no_place else {}
        return self.render("refusal", status, message=message, **leaving)

    def consent(self, signed_entry: str, *, changed: bool = False) -> HttpResponse:
        texts = wording.current_texts(self.study)
        return self.render(
            "consent",
            422 if changed else 200,
            texts=texts[self.language],
            offer=wording.offer(self.study),
            entry=signed_entry,
            changed=changed,
            languages=[(code, name) for code, name in settings.LANGUAGES if code in self.study.languages],
        )

    def tutorial(self, *, tries_used: int, incomplete: bool = False) -> HttpResponse:
        return self.render(
            "tutorial",
            422 if incomplete else 200,
            texts=self.texts[self.language],
            questions=[
                self._with_reply(each) for each in checks.comprehension_questions(self.study) if self.study.has_checks
            ],
            attempt=tries_used + 1,
            incomplete=incomplete,
        )

    def _with_reply(self, question: checks.Question) -> tuple[checks.Question, str]:
        return question, self.request.POST.get(question.name, "")

    def task(
        self,
        task: Task,
        anchor: Picture | None,
        grid: list[Picture],
        problems: Mapping[str, str] | None = None,
    ) -> HttpResponse:
        assert self.visit
        posted, translate = self.request.POST, translator(self.language)
        response = self.render(
            "task" if self.study.contrastive else "impression",
            422 if problems else 200,
            task=task,
            anchor=anchor,
            chosen_rules=_chosen_rules(grid),
            tiles=_tiles(grid, posted.get("choice", "")),
            votes=[
                (translate(EMOTION_NAMES[emotion]), count, emotion.sign)
                for count, emotion in sorted(zip(task.votes, Emotion, strict=True), key=lambda pair: -pair[0])
                if count
            ],
            emotions=[(emotion.label, translate(EMOTION_NAMES[emotion])) for emotion in task.emotions],
            number=min(self.visit.tasks_done + 1, self.visit.tasks_due),
            emotion=posted["emotion"] if posted.get("emotion") in BY_LABEL else "",
            found_none=posted.get("choice") == NO_IMAGE,
            utterance=posted.get("utterance", ""),
            pasted=posted.get("pasted", ""),
            problems=dict.fromkeys(("choice", "emotion", "utterance"), "") | dict(problems or {}),
            refused=bool(problems),
            word_pattern=WORD_PATTERN,
        )
        grant_pass(response)
        return response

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

    def questions(self, *, too_long: bool = False) -> HttpResponse:
        asked = [
            (question, self.request.POST.get(f"reply-{number}", ""))
            for number, question in enumerate(self.texts["questions"])
        ]
        return self.render(
            "questions",
            422 if too_long else 200,
            questions=asked,
            limit=visits.MAX_REPLY_CHARACTERS,
            too_long=too_long,
        )

    def debrief(self) -> HttpResponse:
        return self.render("debrief", texts=self.texts[self.language])

    def complete(self, *, just_now: bool = False) -> HttpResponse:
        assert self.visit
        leaving = self._leaving(self.study.completion_code, self.visit.recruiter_participant_id)
        ran_out = self.visit.tasks_done < self.visit.tasks_due
        response = self.render("complete", texts=self.texts[self.language], ran_out=ran_out, **leaving)
        if just_now and leaving["return_url"]:
            response["Refresh"] = f"5; url={leaving['return_url']}"
        return response

    def declined(self, person: str) -> HttpResponse:
        message = _("You chose not to take part. Nothing about you has been stored.")
        return self.render("exit", message=message, **self._leaving(self.study.declined_code, person))

    def failed_check(self) -> HttpResponse:
        assert self.visit
        message = _("Your answers did not match the instructions, so the study ends here. This is not a rejection.")
        leaving = self._leaving(self.study.failed_check_code, self.visit.recruiter_participant_id)
        return self.render("exit", message=message, **leaving)

    def withdrawn(self) -> HttpResponse:
        """Somebody who finished before withdrawing still needs their code."""
        assert self.visit
        message = _("You have withdrawn, and your answers have been removed.")
        code = self.study.completion_code if self.visit.completed_at else self.study.declined_code
        return self.render("exit", message=message, **self._leaving(code, self.visit.recruiter_participant_id))

    def _leaving(self, code: str, person: str) -> dict[str, Any]:
        if not self.study.recruited:
            return {"code": "", "return_url": ""}
        return {
            "code": code,
            "return_url": "" if self.preview else recruiters.return_url(self.study, code, person),
        }


def _tiles(grid: list[Picture], chosen: str) -> str:
    """The grid's markup. In a template, these 24 tiles would take longer than the rest of the page."""
    name, enlarge = escape(_("Painting %(number)s")), escape(_("Enlarge painting %(number)s"))
    return mark_safe(
        "".join(
            f'<div class="tile"><input type="radio" name="choice" id="c{pk}" value="{pk}" required'
            f'{" checked" if str(pk) == chosen else ""} data-medium="{picture_url(digest, MEDIUM)}">'
            f'<label for="c{pk}"><img src="{picture_url(digest, THUMBNAIL)}" alt="{name % {"number": number}}" '
            f'width="{width}" height="{height}"></label><a class="zoom" href="{picture_url(digest, LARGE)}" '
            f'target="_blank" aria-label="{enlarge % {"number": number}}"></a></div>'
            for number, (pk, digest, width, height) in enumerate(grid, 1)
        )
    )


def _chosen_rules(grid: list[Picture]) -> str:
    return mark_safe(
        "".join(
            f".task:has(#c{pk}:checked) .picture{{background-image:url({picture_url(digest, MEDIUM)})}}"
            for pk, digest, *_ in grid
        )
    )
