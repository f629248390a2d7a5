"""Correcting a tag, and making it hide its paintings."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from annotation_ui.console.forms import Id, Ids, cleaned
from annotation_ui.console.posting import back, report
from annotation_ui.console.site import ADMIN, needs
from collector.core.errors import Conflict, InputError
from collector.models import Study, Tag
from collector.pictures import tags
from collector.research.messages import say
from collector.research.teaching import lessons


class TagActionForm(forms.Form):
    tag = Id(required=False)
    action = forms.ChoiceField(choices=[(name, name) for name in ("hide", "show", "delete", "add", "remove")])
    seen_hiding = forms.ChoiceField(choices=[("0", "No"), ("1", "Yes")], required=False)
    painting = Ids(required=False)


@needs(ADMIN)
@require_POST
def change_tag(request: HttpRequest) -> HttpResponse:
    posted = cleaned(TagActionForm(request.POST))
    tag, action = Tag.objects.filter(pk=posted["tag"]).first(), posted["action"]
    if tag is None:
        raise Conflict("That tag has been deleted.")
    if action in ("hide", "show"):
        changed = tags.set_hides(tag, hides=action == "hide")
        done = "{tag} now hides its paintings." if action == "hide" else "{tag} no longer hides its paintings."
        report(request, changed, say(done, tag=tag), f"{tag} was set so already.")
        if action == "hide":
            _warn_about_hiding(request, tag)
    elif action == "delete":
        tags.delete(tag, seen_hiding=posted["seen_hiding"] != "0")
        messages.success(request, "The tag is deleted.")
    else:
        if not posted["painting"]:
            raise InputError(say("Tick at least one painting."))
        count = tags.correct(tag, posted["painting"], present=action == "add")
        done = say(f"Paintings corrected: {count}. Training again does not change them.")
        report(request, count, done, say("Those paintings had been corrected so already."))
        for line in tags.effect_on_studies(tag) if count else []:
            messages.info(request, line)
    return back(request)


def _warn_about_hiding(request: HttpRequest, tag: Tag) -> None:
    for study in Study.objects.filter(tag=tag).exclude(state=Study.State.CLOSED):
        messages.warning(request, f"The study {study} is limited to this tag, so it has nothing left to show.")
    if lessons.unable_to_judge().filter(pk=tag.pk).exists():
        warning = "No lesson can judge {tag} now, so paintings that were imported since have not been checked for it."
        if not tag.lesson_id:
            warning += " It will not hide paintings that are imported later."
        messages.warning(request, say(warning, tag=tag))
