import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.urls import reverse

from collector.models import Study
from tests.support.people import Page, sentence


def settings_form(client, url):
    form = client.get(url).context["adminform"].form
    return {name: value for name in form.fields if (value := form[name].value()) is not None}


def test_a_study_is_drafted_opened_and_then_partly_locked(gallery, admin):
    add = reverse("admin:collector_study_add")
    fields = settings_form(admin, add) | {"slug": "mine", "styles": ["Cubism"], "pay": "1.50", "recruiter": "prolific"}
    assert "must differ" in admin.post(add, fields | {"declined_code": fields["completion_code"]}).text
    assert "This is a draft" in admin.post(add, fields, follow=True).text
    study = Study.objects.get()
    admin.post(reverse("admin:study-state", args=[study.pk]), {"state": "open"})
    assert (study.anchors.count(), study.has_checks) == (10, True)

    change = reverse("admin:collector_study_change", args=[study.pk])
    fields = settings_form(admin, change)
    assert ">Cubism</div>" in admin.get(change).text
    assert "can only rise" in admin.post(change, fields | {"per_anchor": 2}).text
    admin.post(change, fields | {"title": "Renamed", "per_anchor": 7, "min_words": 1, "styles": []})
    study.refresh_from_db()
    assert (study.state, study.title, study.min_words, study.styles) == ("open", "Renamed", 5, ["Cubism"])
    assert set(study.anchors.values_list("free_places", flat=True)) == {7}
    assert admin.post(reverse("admin:collector_study_delete", args=[study.pk]), {"post": "yes"}).status_code == 403


@pytest.mark.parametrize("draft", [True, False])
def test_the_preview_walks_the_whole_path_and_stores_nothing(gallery, make_study, admin, draft):
    study = make_study(draft=draft, recruiter="prolific", texts={"en": {"questions": ["Why?"]}}, completion_code="DONE")

    def everything():
        return [list(model.objects.values()) for model in apps.get_app_config("collector").get_models()]

    before, steps = everything(), []
    page = Page(admin.get(reverse("admin:preview", args=[study.pk])))
    while page.action:
        steps.append(page.action.split("/")[5])
        fields = {"task": "opposite", "explanation": "detail"}
        if page.is_task:
            fields = {"choice": page.candidates[0], "emotion": page.values("emotion")[0], "utterance": sentence()}
            assert admin.post(page.action, fields | {"utterance": "short"}).status_code == 422
        page = Page(admin.post(page.action, fields, follow=True))
    assert steps == ["consent", "tutorial", "task", "attention", "attention", "questions", "finish"]
    assert "DONE" in page.text
    assert everything() == before


def test_accounts_get_one_role_and_the_last_admin_stays(admin):
    password = {"password1": "a long enough phrase", "password2": "a long enough phrase"}
    admin.post(reverse("admin:auth_user_add"), {"username": "new", "role": "reviewer"} | password)
    assert User.objects.get(username="new").get_all_permissions() == {"collector.review_answers"}
    own = reverse("admin:auth_user_change", args=[admin.user.pk])
    assert "only admin" in admin.post(own, {"username": "admin", "role": "reviewer", "is_active": "on"}).text


def test_a_preview_with_no_anchors_says_why_it_cannot_start(gallery, make_study, admin):
    study = make_study(draft=True, min_first_impressions=50)
    tutorial = reverse("admin:preview", args=[study.pk, "tutorial", 1])
    page = admin.post(tutorial, headers={"Referer": f"http://testserver{tutorial}"}, follow=True)
    assert "The preview has no task to show. No painting is biased with at least 50" in page.text
