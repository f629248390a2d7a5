"""Training speakers, and comparing them."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotation_ui.console.job_list import described, is_busy
from annotation_ui.console.site import ADMIN, needs, number_in, page
from collector import jobs
from collector.emotions import LABELS
from collector.jobs import Kind
from collector.models import Comparison, Evaluation, Job, Painting, Release, Speaker
from collector.releases.sets import TEST_SETS, TRAINING_SETS
from collector.research.extras import require_extra
from collector.research.speakers import roster


class ComparisonForm(forms.Form):
    field_order = ["release", "training_set"]
    release = forms.ModelChoiceField(
        Release.objects.filter(retracted_at=None).defer("manifest", "visits").order_by("-number"), empty_label=None
    )
    architecture = forms.ChoiceField(label="Model", choices=Speaker.Architecture.choices)
    test_set = forms.ChoiceField(label="Score on", choices=[(name, name) for name in TEST_SETS], initial="test_all")
    epochs = forms.IntegerField(label="Epochs, at most", initial=15, min_value=1, max_value=1000)
    with_emotion = forms.BooleanField(label="The emotion is an input", required=False)


class SpeakerForm(ComparisonForm):
    training_set = forms.ChoiceField(
        label="Train on", choices=[(name, name) for name in TRAINING_SETS], initial="full_combined"
    )


def _with_samples(evaluations: list[Evaluation]) -> list[dict[str, Any]]:
    """One row for each sample painting, with what each evaluation's speaker said of it."""
    paintings = Painting.objects.in_bulk([0, *(pk for pk, *_ in evaluations[0].samples)])
    return [
        {
            "painting": paintings[samples[0][0]],
            "emotion": LABELS[samples[0][1]],
            "captions": [(each.speaker, sample[2]) for each, sample in zip(evaluations, samples, strict=True)],
        }
        for samples in zip(*(each.samples for each in evaluations), strict=False)
        if len({sample[0] for sample in samples}) == 1
    ]


@needs(ADMIN)
def speaker_list(request: HttpRequest) -> HttpResponse:
    shown = {"compare": ComparisonForm(auto_id=False), "train": SpeakerForm(auto_id=False)}
    if (posted := request.POST.get("form", "")) in shown:
        shown[posted] = form = type(shown[posted])(request.POST, auto_id=False)
        if form.is_valid():
            require_extra("pycocoevalcap", "Scoring captions")
            given = form.cleaned_data
            if posted == "compare":
                jobs.request(Kind.COMPARE_SPEAKERS, comparison_id=roster.define_comparison(**given).pk)
            else:
                jobs.request(
                    Kind.TRAIN_SPEAKER, test_set=given.pop("test_set"), speaker_id=roster.define_speaker(**given).pk
                )
            return redirect("admin:speakers")
    recent = list(Job.objects.filter(kind__in=[Kind.TRAIN_SPEAKER, Kind.COMPARE_SPEAKERS]).order_by("-pk")[:5])
    finished = list(Comparison.objects.filter(differences__isnull=False).order_by("-pk"))
    comparison = next(
        (each for each in finished if each.pk == number_in(request.GET.get("comparison"))),
        finished[0] if finished else None,
    )
    context: dict[str, Any] = {}
    if comparison:
        scored = Evaluation.objects.filter(
            speaker__in=[comparison.combined_id, comparison.old_large_id], test_set=comparison.test_set
        )
        pair = list(scored.select_related("speaker").order_by("speaker__training_set"))
        rows = [(each.speaker.training_set, each.scores[0]["metrics"]) for each in pair]
        context = {
            "comparison": comparison,
            "first": pair[0].speaker,
            "rows": [*rows, ("difference", comparison.differences)],
            "samples": _with_samples(pair),
        }
    return page(
        request,
        "speakers",
        "Speakers",
        forms=shown,
        has_release=Release.objects.filter(retracted_at=None).exists(),
        jobs=described(job for job in recent if job.state != Job.State.DONE),
        busy=is_busy(recent),
        comparisons=finished,
        speakers=Speaker.objects.defer("vocabulary").exclude(trained_at=None).order_by("-pk"),
        **context,
    )


@needs(ADMIN)
def speaker_page(request: HttpRequest, speaker_id: int) -> HttpResponse:
    speaker = get_object_or_404(Speaker, pk=speaker_id)
    evaluations = [
        (
            each,
            [(f"{group['group']} ({group['paintings']:,})", group["metrics"]) for group in each.scores],
            _with_samples([each]),
        )
        for each in speaker.evaluations.order_by("test_set")
    ]
    return page(request, "speaker", speaker.name, speaker=speaker, evaluations=evaluations)
