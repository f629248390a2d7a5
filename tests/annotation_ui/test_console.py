from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from collector.balance.forecast import refresh_forecast
from collector.balance.statistics import current_figures, refresh_statistics
from collector.core import jobs
from collector.crowd import review
from collector.models import Annotation, Assignment, Job, Painting, Runner, Source
from tests.support.gallery import import_rows, make_gallery
from tests.support.site import ROOT

LISTS = ["index", "studies", "reviews", "paintings", "pairs", "data", "jobs", "auth_user_changelist"]


def test_every_page_takes_the_same_number_of_queries_at_two_sizes(db, make_study, person, admin):
    counts = []
    for size, people in ((30, 1), (90, 4)):
        with transaction.atomic():
            make_gallery(size)
            for _ in range(people):
                study, someone = make_study(tasks_per_visit=3 * people), person()
                someone.join(study.link)
                someone.work()
            answer = Assignment.objects.last()
            for each in study.assignments.all()[:people]:
                review.decide(each, "accepted", reviewer=admin.user)
            refresh_statistics()
            refresh_forecast(study_id=study.pk)
            urls = [reverse(f"admin:{name}") for name in LISTS] + [reverse("admin:painting", args=[answer.choice_id])]
            urls += [reverse(f"admin:{name}", args=[study.pk]) for name in ("study", "review", "trail", "pay")]
            counts.append([])
            for url in urls:
                with CaptureQueriesContext(connection) as queries:
                    assert admin.get(url).status_code == 200
                counts[-1].append(len(queries))
            transaction.set_rollback(True)
    assert counts[0] == counts[1]


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("index", "Import paintings"),
        ("studies", "New study"),
        ("paintings", "Import paintings"),
        ("pairs", "Go to the studies"),
    ],
)
def test_an_empty_page_says_what_to_do_next(admin, name, advice):
    refresh_statistics()
    assert advice in admin.get(reverse(f"admin:{name}")).text


def test_the_console_says_when_it_is_behind_and_when_no_runner_lives(gallery, make_study, person, admin, run_jobs):
    study, someone = make_study(), person()
    run_jobs()
    assert admin.get(reverse("admin:live")).json()["text"].startswith("Up to date")
    Runner.objects.all().delete()
    someone.join(study.link)
    someone.answer()
    state = admin.get(reverse("admin:live")).json()
    assert ("being counted" in state["text"], state["silent"]) == (True, True)
    for lane in ("quick", "heavy"):
        jobs.mark_alive(lane)
    assert 'role="alert" hidden' in admin.get(reverse("admin:index")).text
    Runner.objects.update(seen_at=timezone.now() - timedelta(minutes=1))
    assert 'role="alert"><b>No job runner is alive' in admin.get(reverse("admin:index")).text


def test_the_browser_searches_and_filters(gallery, admin):
    import_rows([["Rococo", "lost", "awe", "", 1]])
    Painting.objects.filter(name="p30").update(artist="Berthe Example")

    def found(**query):
        return [painting.name for painting, _ in admin.get(reverse("admin:paintings"), query).context["paintings"]]

    assert found(q="berthe P3") == ["p30"]
    assert found(show="negative") == ["p15", "p16", "p17", "p18", "p19"]
    assert found(show="negative", style="Baroque") == ["p16", "p18"]
    assert found(show="missing") == ["lost"]
    assert found(q="%") == []
    admin.post(reverse("admin:hide"), {"painting": [gallery[2].pk], "hidden": "1"})
    assert found(show="hidden") == ["p2"]


def test_users_text_stays_text_in_pages_and_charts(gallery, admin):
    nasty = "</script><img src=x onerror=alert(1)>"
    header = ["art_style", "painting", "emotion", "utterance", "anchor_art_style", "anchor_painting"]
    import_rows([[nasty, nasty, "awe", nasty, "Baroque", "p0"]], header, terms=nasty)
    refresh_statistics()
    painting = reverse("admin:painting", args=[Annotation.objects.last().painting_id])
    for url in (painting, *(reverse(f"admin:{name}") for name in ("index", "pairs", "paintings", "data"))):
        page = admin.get(url).text
        assert ("onerror" in page, "<img src=x" in page) == (True, False)


def test_an_upload_is_previewed_imported_and_undone(admin, run_jobs):
    file = SimpleUploadedFile("../my votes+1.csv", (ROOT / "fixtures/artemis_v1.csv").read_bytes())
    admin.post(reverse("admin:data"), {"form": "annotations", "file": file, "encoding": "utf-8", "dry_run": "on"})
    assert run_jobs() == []
    assert ("7 to add" in admin.get(reverse("admin:data")).text, Annotation.objects.count()) == (True, 0)
    admin.post(reverse("admin:data-act"), {"confirm": Job.objects.get(kind="import_annotations").pk})
    assert (run_jobs(), current_figures()["annotations"]) == ([], 7)
    admin.post(reverse("admin:data-act"), {"undo": Source.objects.get().pk})
    assert (run_jobs(), current_figures()["annotations"]) == ([], 0)


def test_a_failed_job_shows_its_error_and_can_be_retried(admin, run_jobs, tmp_path):
    admin.post(reverse("admin:data"), {"form": "paintings", "place": str(tmp_path / "later"), "encoding": "utf-8"})
    run_jobs()
    assert "later is not a folder" in admin.get(reverse("admin:jobs")).text
    (tmp_path / "later").mkdir()
    admin.post(reverse("admin:retry", args=[Job.objects.get(state="failed").pk]))
    assert "holds no JPEG" in run_jobs()[0]
