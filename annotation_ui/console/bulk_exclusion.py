"""The page that counts the answers under a filter of the review queue, and excludes them all."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize

from annotation_ui.console.forms import Text, cleaned
from annotation_ui.console.posting import send_back
from annotation_ui.console.review import queue_address
from annotation_ui.console.site import REVIEW, needs, page, staff
from collector.core.errors import InputError
from collector.crowd import bulk_exclusion, review_filters
from collector.models import Study


class ExclusionForm(forms.Form):
    reason = Text()
    seen = Text()


@needs(REVIEW)
def confirm(request: HttpRequest, study_id: int, flag: str) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    if flag not in review_filters.LABELS:
        raise Http404
    if request.method == "POST":
        return _exclude(request, study, flag)
    return page(
        request,
        "exclude_matches",
        f"Review {study}",
        study=study,
        matches=bulk_exclusion.count(study, flag),
        label=review_filters.LABELS[flag],
        is_flag=flag != review_filters.NO_EVIDENCE,
        queue=queue_address(study.pk, flag),
    )


def _exclude(request: HttpRequest, study: Study, flag: str) -> HttpResponse:
    posted = cleaned(ExclusionForm(request.POST))
    try:
        made = bulk_exclusion.exclude(study, flag, reviewer=staff(request), **posted)
    except InputError as error:
        return send_back(request, str(error), to=request.path, typed={"reason": [posted["reason"]]})
    if made.is_new:
        _report(request, made)
    else:
        undone = ", and that was undone" if made.decision.undone_at else ""
        messages.info(request, f"That count had been confirmed before{undone}. Nothing was done a second time.")
    return redirect(queue_address(study.pk, flag))


def _report(request: HttpRequest, made: bulk_exclusion.Exclusion) -> None:
    answers, people = made.decision.answer_count, made.decision.people_count
    messages.success(
        request,
        f"Excluded {answers:,} answer{pluralize(answers)} of {people:,} {pluralize(people, 'person,people')}. "
        "Nobody's pay has changed.",
    )
    if made.left_alone:
        messages.warning(
            request,
            f"{made.left_alone:,} of the answers counted {pluralize(made.left_alone, 'was,were')} left alone: "
            "decided, replaced, withdrawn or no longer flagged since your page showed the count.",
        )
