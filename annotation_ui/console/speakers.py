"""Training speakers, and comparing them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.text import capfirst

from annotation_ui.console.forms import Id, Text, valid_fields
from annotation_ui.console.job_list import described, is_busy
from annotation_ui.console.posting import send_back
from annotation_ui.console.site import ADMIN, needs, page
from collector.core import jobs
from collector.core.errors import InputError
from collector.core.jobs import Kind
from collector.labels.label_set import LabelSet
from collector.labels.setup import current_labels
from collector.models import Comparison, Evaluation, Job, Painting, Release, Speaker
from collector.releases.sets import SET_MEANINGS, TEST_SETS, TRAINING_SETS
from collector.research.speakers import definitions, verdicts


class ComparisonForm(forms.Form):
    field_order = ["release", "training_set"]
    release = forms.ModelChoiceField(
        Release.objects.filter(retracted_at=None).defer("manifest", "visits").order_by("-number"), empty_label=None
    )
    architecture = forms.ChoiceField(label="Model", choices=Speaker.Architecture.choices)
    features = forms.ChoiceField(label="It sees", choices=Speaker.Features.choices, required=False)
    test_set = forms.ChoiceField(label="Score on", choices=[(name, name) for name in TEST_SETS], initial="test_all")
    epochs = forms.IntegerField(label="Epochs, at most", initial=15, min_value=1, max_value=1000)
    with_emotion = forms.BooleanField(label="The emotion is an input", required=False)

    def clean_features(self) -> str:
        return self.cleaned_data["features"] or Speaker.Features.PATCHES


class SpeakerForm(ComparisonForm):
    training_set = forms.ChoiceField(
        label="Train on", choices=[(name, name) for name in TRAINING_SETS], initial="full_combined"
    )


TRAINING_FORMS = {"compare": ComparisonForm, "train": SpeakerForm}


class PressedForm(forms.Form):
    """Which of the page's two forms was sent."""

    form = forms.ChoiceField(choices=[(name, name) for name in TRAINING_FORMS])


class ShownComparisonForm(forms.Form):
    comparison = Id(required=False)


class SpeakerActionForm(forms.Form):
    action = Text()
    test_set = forms.ChoiceField(choices=[(name, name) for name in TEST_SETS])


def _current_key(stored: str, labels: LabelSet) -> str:
    """The key that a label has now. An evaluation keeps the one that it had then."""
    return str(labels.find(stored) or stored)


def _baseline_rows(evaluation: Evaluation) -> list[tuple[str, Any]]:
    scored = evaluation.baselines or {}
    return [
        (capfirst(title), scored[name]["metrics"]) for name, title in verdicts.BASELINES.items() if scored.get(name)
    ]


def _with_samples(evaluations: list[Evaluation]) -> list[dict[str, Any]]:
    """Return a row for each sample painting, with what each evaluation's speaker said of it."""
    paintings = Painting.objects.in_bulk([0, *(pk for pk, *_ in evaluations[0].samples)])
    return [
        {
            "painting": paintings[samples[0][0]],
            "emotion": samples[0][1],
            "captions": [(each.speaker, sample[2]) for each, sample in zip(evaluations, samples, strict=True)],
        }
        for samples in zip(*(each.samples for each in evaluations), strict=False)
        if len({sample[0] for sample in samples}) == 1
    ]


def _request_training(kind: str, given: dict[str, Any]) -> None:
    if kind == "compare":
        jobs.request(Kind.COMPARE_SPEAKERS, comparison_id=definitions.define_comparison(**given).pk)
    else:
        jobs.request(Kind.TRAIN_SPEAKER, test_set=given["test_set"], speaker_id=definitions.define_speaker(**given).pk)


def _comparison(wanted: int | None) -> dict[str, Any]:
    finished = list(Comparison.objects.filter(differences__isnull=False).order_by("-pk"))
    if not finished:
        return {}
    comparison = next((each for each in finished if each.pk == wanted), finished[0])
    scored = Evaluation.objects.filter(
        speaker__in=[comparison.combined_id, comparison.old_large_id], test_set=comparison.test_set
    )
    pair = list(scored.select_related("speaker").order_by("speaker__training_set"))
    rows = [(each.speaker.training_set, each.scores[0]["metrics"]) for each in pair]
    return {
        "comparisons": finished,
        "comparison": comparison,
        "conclusion": verdicts.of_comparison(comparison, pair),
        "first": pair[0].speaker,
        "rows": [*rows, ("difference", comparison.differences), *_baseline_rows(pair[0])],
        "samples": _with_samples(pair),
    }


@needs(ADMIN)
def speaker_list(request: HttpRequest) -> HttpResponse:
    shown = {name: form_class(auto_id=False) for name, form_class in TRAINING_FORMS.items()}
    if posted := valid_fields(PressedForm(request.POST)).get("form"):
        shown[posted] = form = TRAINING_FORMS[posted](request.POST, auto_id=False)
        if form.is_valid():
            try:
                _request_training(posted, form.cleaned_data)
                return redirect("admin:speakers")
            except InputError as error:
                messages.error(request, str(error))
    recent = list(Job.objects.filter(kind__in=[Kind.TRAIN_SPEAKER, Kind.COMPARE_SPEAKERS]).order_by("-pk")[:5])
    sizes = list(Release.objects.filter(retracted_at=None).order_by("-number").values_list("number", "manifest__sets"))
    speakers = Speaker.objects.defer("vocabulary", "usage").prefetch_related("evaluations").order_by("-pk")
    return page(
        request,
        "speakers",
        "Speakers",
        forms=shown,
        releases=[number for number, _ in sizes],
        sets=[(name, SET_MEANINGS[name], [rows[name] for _, rows in sizes]) for name in (*TRAINING_SETS, *TEST_SETS)],
        jobs=described(job for job in recent if job.state != Job.State.DONE),
        busy=is_busy(recent),
        retracted=set(Release.objects.exclude(retracted_at=None).values_list("pk", flat=True)),
        speakers=[(speaker, [_summary(each) for each in speaker.evaluations.all()]) for speaker in speakers],
        **_comparison(valid_fields(ShownComparisonForm(request.GET)).get("comparison")),
    )


def _summary(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "test_set": evaluation.test_set,
        "score": verdicts.headline(evaluation.scores[0]["metrics"])["value"],
        "uses_pictures": verdicts.uses_pictures(evaluation),
    }


@needs(ADMIN)
def speaker_page(request: HttpRequest, speaker_id: int) -> HttpResponse:
    if request.method == "POST":
        return _act(request, speaker_id)
    last = list(Job.objects.filter(kind=Kind.TRAIN_SPEAKER, arguments__speaker_id=speaker_id).order_by("-pk")[:1])
    speaker = get_object_or_404(Speaker, pk=speaker_id)
    labels = current_labels()
    evaluations = [
        {
            "evaluation": each,
            "conclusion": verdicts.of_speaker(each),
            "overall": [("This speaker", each.scores[0]["metrics"]), *_baseline_rows(each)],
            "by_emotion": [
                (f"{_current_key(group['group'], labels)} ({group['paintings']:,})", group["metrics"])
                for group in each.scores[1:]
            ],
            "fixed_sentences": [
                (_current_key(key, labels), text) for key, text in (each.fixed_sentences or {}).items()
            ],
            "samples": _with_samples([each]),
        }
        for each in speaker.evaluations.order_by("test_set")
    ]
    return page(
        request,
        "speaker",
        speaker.name,
        speaker=speaker,
        evaluations=evaluations,
        test_sets=[(name, speaker.release.manifest["sets"][name], SET_MEANINGS[name]) for name in TEST_SETS],
        jobs=described(job for job in last if job.state != Job.State.DONE),
        busy=is_busy(last),
    )


def _act(request: HttpRequest, speaker_id: int) -> HttpResponse:
    if not (speaker := Speaker.objects.filter(pk=speaker_id).first()):
        return send_back(request, "That speaker has been deleted.", to=reverse("admin:speakers"), typed={})
    posted = valid_fields(SpeakerActionForm(request.POST))
    if posted["action"] == "delete":
        messages.success(request, f"{definitions.delete_speaker(speaker_id)} is deleted.")
        return redirect("admin:speakers")
    if test_set := posted.get("test_set"):
        definitions.check_scoring(speaker, test_set)
        jobs.request(Kind.TRAIN_SPEAKER, test_set=test_set, speaker_id=speaker_id)
    return redirect("admin:speaker", speaker_id)
