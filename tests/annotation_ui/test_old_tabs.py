"""Two people, old tabs, double clicks and lost sign-ins, on every kind of staff form."""

import re

import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from collector.collecting.studies import change_settings
from collector.crowd import erasure
from collector.models import ApiToken, Assignment, Decision, Lesson, Painting, Release, Study, Tag
from collector.pictures import tags
from collector.releases.freezing import freeze
from collector.research.teaching import lessons
from tests.support.audit import collected
from tests.support.prolific import STUDY
from tests.support.site import ROOT
from tests.support.tabs import Tab

ACCEPT, EXCLUDE, ACCEPT_ALL = "Accept A", "Exclude X", "Accept participant ⇧A"
PASSWORD = "a long enough phrase"
DEBRIEF = "texts.en.debrief"


@pytest.fixture
def answered(gallery, make_study, person):
    study, someone = make_study(pay="1.50", tasks_per_visit=12), person()
    study.task = someone.join(study.link)
    someone.answer()
    study.person = someone
    return study


@pytest.mark.parametrize("theirs", [EXCLUDE, "Exclude participant ⇧X"])
@pytest.mark.parametrize("mine", [ACCEPT, ACCEPT_ALL])
def test_accepting_does_not_undo_an_exclusion_that_the_page_did_not_show(answered, tab, theirs, mine):
    older = tab("review", answered.pk, role="reviewer")
    tab("review", answered.pk).press(theirs, reason="Personal information")
    page = older.press(mine, reason="Looks fine")
    assert "admin excluded this" in page.said("error")[0]
    assert ("Personal information" in page.said("error")[0], page.value("reason")) == (True, "Looks fine")
    assert (collected(), Decision.objects.count()) == ([], 1)
    page.press(ACCEPT)
    assert len(collected()) == 1


def test_two_exclusions_both_stand_so_that_one_undo_restores_nothing(answered, tab):
    pages = [tab("review", answered.pk, role=role) for role in ("reviewer", "admin")]
    after = [page.press(EXCLUDE, reason="Rude") for page in pages]
    trail = tab("trail", answered.pk)
    after[1].press("Undo “excluded” U")
    assert (collected(), trail.press("Undo").said("info")) == ([], ["That decision had been undone already."])


def test_a_replaced_or_withdrawn_answer_is_not_decided_unread(answered, tab):
    older = tab("review", answered.pk)
    answered.person.answer(answered.task, utterance="Another text, with the name of my neighbour")
    answered.person.press("Replace it with this one")
    page = older.press(ACCEPT)
    assert ("replaced this answer" in page.said("error")[0], "my neighbour" in page.text) == (True, True)
    erasure.withdraw(answered.visits.get())
    assert "withdrawn" in page.press(ACCEPT).said("error")[0]
    assert not Decision.objects.exists()


def test_accepting_a_participant_does_not_accept_an_answer_that_came_since(answered, tab):
    older = tab("review", answered.pk)
    answered.person.answer()
    page = older.press(ACCEPT_ALL)
    assert ("has answered since" in page.said("error")[0], Decision.objects.count()) == (True, 0)
    assert "0</b> unreviewed" in page.press(ACCEPT_ALL).text


def test_nothing_opens_on_settings_that_were_not_shown(answered, make_study, tab):
    answered.person.work()
    draft = make_study(draft=True)
    pages = {"Open": tab("study", draft.pk), "Open a blind check": tab("blind-check", answered.pk)}
    for study in (draft, answered):
        change_settings(study, {"tasks_per_visit": 1})
    assert all("settings have changed" in page.press(label).said("error")[0] for label, page in pages.items())
    assert list(Study.objects.filter(state="open")) == [answered]


def test_an_older_settings_tab_changes_only_what_its_user_changed(gallery, make_study, tab):
    study = make_study(recruiter="prolific", pay="1.00", texts={"en": {"consent": "One\nTwo "}})
    older = tab("collector_study_change", study.pk)
    newer = {"pay": 2, "task_budget": 90, "recruiter_study_ids": [STUDY], "languages": ["en", "es"], "per_anchor": 7}
    newer |= {"allow_returning": False, "signed_links": True, "balance_target": 0.25}
    newer["texts"] = {"en": {"consent": "New"}, "es": {"consent": "Nuevo"}}
    change_settings(study, newer)
    assert older.press("Save", title="Mine").said("success")
    assert Study.objects.values(*newer, "title").get() == newer | {"title": "Mine"}
    assert tab("collector_study_change", study.pk).press("Save").said("info") == ["There was nothing new to save."]


def test_a_setting_that_two_people_changed_is_named_and_saved_only_when_asked_again(gallery, make_study, tab):
    study = make_study(pay="1.00")
    older = tab("collector_study_change", study.pk)
    tab("collector_study_change", study.pk).press("Save", pay="2.00", title="Theirs")
    page = older.press("Save", pay="3.00", **{DEBRIEF: "A long text"})
    assert "somebody changed this to “2.00”" in page.text
    assert [page.value(name) for name in ("pay", DEBRIEF, "title")] == ["3.00", "A long text", "Theirs"]
    assert Study.objects.values_list("pay", "texts").get() == (2, {})
    page.press("Save")
    assert Study.objects.values_list("pay", "texts__en__debrief", "title").get() == (3, "A long text", "Theirs")


def test_a_setting_that_opening_has_locked_is_named(gallery, make_study, tab):
    study = make_study(draft=True, styles=["Cubism"])
    older = tab("collector_study_change", study.pk)
    tab("study", study.pk).press("Open")
    page = older.press("Save", min_words="9", title="Mine")
    assert page.response.context["adminform"].form.errors == {
        "__all__": ["“Min words” has been locked since you opened this page. Save again to make your other changes."]
    }
    page.press("Save")
    assert Study.objects.values_list("min_words", "title").get() == (5, "Mine")


def test_an_older_account_tab_does_not_give_back_rights(tab, signed_in):
    account = signed_in("reviewer").user
    older = tab("auth_user_change", account.pk)
    tab("auth_user_change", account.pk).press("Save", is_active=[], role="researcher")
    older.press("Save", username="renamed")
    assert User.objects.values_list("is_active", "groups__name").get(username="renamed") == (False, "researcher")


def test_an_older_tab_does_not_reopen_a_study_that_has_closed(answered, tab):
    running = tab("study", answered.pk)
    paused = tab("study", answered.pk).press("Pause")
    assert running.press("Pause").said("info") == ["The study was paused already."]
    tab("study", answered.pk).press("Close")
    assert "is closed now" in paused.press("Reopen").said("error")[0]
    assert Study.objects.get().state == "closed"


@pytest.fixture
def lesson(gallery, tab, monkeypatch):
    monkeypatch.setattr(lessons, "warm_up", lambda lesson: None)
    made = Lesson.objects.create(name="Words", mode="text")
    made.open = lambda: tab("lesson", made.pk)
    made.fields = [f"text-{card[0].pk}" for card in made.open().response.context["cards"]]
    return made


def examples(lesson):
    return {f"text-{pk}": text for pk, text in lesson.examples.values_list("painting", "text")}


@pytest.mark.parametrize("button", ["Train", "Save labels", "Next", "Your examples", "Find", "Delete this lesson"])
def test_no_button_of_an_older_lesson_tab_deletes_examples(lesson, button):
    older, saved = lesson.open(), dict.fromkeys(lesson.fields[:17], "a calm sea")
    lesson.open().press("Save labels", **saved)
    older.press(button)
    assert examples(lesson) == saved


def test_a_refused_or_contested_label_costs_no_other_and_comes_back(lesson):
    good, long, contested = lesson.fields[:3]
    older = lesson.open()
    lesson.open().press("Save labels", **{contested: "theirs"})
    page = older.press("Train", **{good: "fine", long: "word " * 31, contested: "mine"})
    assert examples(lesson) == {good: "fine", contested: "theirs"}
    assert (page.value(long), page.value(contested)) == ("word " * 31, "mine")
    assert ("1 to 30 words" in page.text, "saved as “theirs”" in page.text) == (True, True)
    page.press("Save labels", **{long: "short", good: ""})
    assert examples(lesson) == {long: "short", contested: "mine"}
    lesson.open().press("Delete this lesson")
    assert older.press("Train").said("error") == ["That lesson has been deleted."]


def test_a_blind_check_shows_its_cost_and_opens_once(answered, tab):
    answered.person.work()
    asked = [tab("blind-check", answered.pk).press("Show their gap", pairs="11") for _ in range(2)]
    estimate = asked[0].response.context["estimate"]
    assert (estimate["pairs"], Study.objects.count()) == (11, 1)
    assert f"about {-(-estimate['ratings'] // 12) * 1.5:.2f}<small>GBP" in asked[0].text
    first, second, other_tab = (page.press("Open a blind check") for page in (asked[0], *asked))
    assert (Study.objects.count(), second.path) == (2, first.path)
    assert "opened meanwhile" in other_tab.said("error")[0]


def test_a_blind_check_that_cannot_open_says_why_and_keeps_the_number(answered, tab):
    page = tab("study", answered.pk).press("Open a blind check…", points="77")
    assert ("this study has 1" in page.said("error")[0], page.value("points")) == (True, "77")


def test_sending_a_form_again_does_nothing_and_says_so(tab):
    form = tab("releases")
    made, reloaded = (form.press("Make a token", name="laptop") for _ in range(2))
    assert ("dpt_" in made.text, "dpt_" in reloaded.text, ApiToken.objects.count()) == (True, False, 1)
    assert "sent before" in reloaded.said("info")[0]
    made.press("Make a token", name="laptop")
    assert ApiToken.objects.count() == 2

    new_study = tab("collector_study_add")
    assert len({new_study.press("Save", slug="twice").path for _ in range(2)}) == 1


def test_showing_paintings_from_an_older_tab_leaves_those_hidden_since(gallery, tab):
    first, second = (painting.pk for painting in gallery[:2])
    older = tab("paintings").press("Hide the ticked from participants", painting=first)
    newer = tab("paintings").press("Hide the ticked from participants", painting=[first, second])
    assert newer.said("success") == ["Hidden from participants, with any duplicates: 1."]
    assert older.press("Show them again", painting=[first, second]).said("warning") == [
        "Hidden since your page showed them, and left hidden: 1."
    ]
    assert Painting.objects.get(hidden=True).pk == second


def test_a_tag_that_began_to_hide_is_not_deleted_from_an_older_tab(gallery, tab):
    tags.correct(Tag.objects.create(name="nude"), [gallery[0].pk], present=True)
    older = tab("lessons")
    tab("lessons").press("Hide them")
    assert older.press("Hide them").said("success") == []
    assert "was not deleted" in older.press("Delete tag").said("error")[0]
    tab("lessons").press("Delete tag")
    assert older.press("Hide them", tag=older.value("tag"), again="").said("error") == ["That tag has been deleted."]


def test_a_retracted_release_keeps_its_first_reason_and_stays_private(answered, tab):
    browser, address = tab("releases").browser, reverse("release", args=[freeze(collected_only=True).number])
    older = Tab.at(browser, address)
    Tab.at(browser, address).press("Retract", reason="First")
    assert "Yours was: “Second”" in older.press("Retract", reason="Second").said("error")[0]
    assert "has been retracted" in older.press("Make public").said("error")[0]
    assert Release.objects.values_list("retracted_because", "public").get() == ("First", False)


def sign_in(page):
    assert page.path == reverse("admin:login")
    return page.press("Log in", username="admin", password=PASSWORD)


@pytest.fixture
def with_password(tab):
    browser = tab("jobs").browser
    browser.user.set_password(PASSWORD)
    browser.user.save()
    sign_in(tab("jobs"))
    return browser


@pytest.mark.parametrize(
    ("name", "button", "field"), [("review", EXCLUDE, "reason"), ("collector_study_change", "Save", "texts.en.consent")]
)
def test_signing_in_again_leads_back_to_the_form_with_what_was_typed(answered, with_password, tab, name, button, field):
    one, other = tab(name, answered.pk), tab(name, answered.pk)
    with_password.session.flush()
    page = sign_in(one.press(button, **{field: "Typed here"}))
    assert (page.response.status_code, page.path, page.value(field)) == (200, one.path, "Typed here")
    assert "signed out" in page.said("warning")[0]

    page = other.press(button, **{field: "Typed there"})
    assert ("earlier sign-in" in page.said("error")[0], page.value(field)) == (True, "Typed there")
    assert (Decision.objects.count(), Study.objects.get().texts) == (0, {})
    page.press(button)
    assert "Typed there" in (
        *Decision.objects.values_list("reason", flat=True),
        *Study.objects.values_list("texts__en__consent", flat=True),
    )


def test_two_tabs_sent_while_signed_out_each_come_back_to_their_own_subject(answered, with_password, tab):
    answered.person.answer()
    queue, form = tab("review", answered.pk), tab("collector_study_change", answered.pk)
    tab("review", answered.pk, role="reviewer").press(ACCEPT)
    with_password.session.flush()
    logins = [queue.press(EXCLUDE, reason="A name"), form.press("Save", **{DEBRIEF: "Typed"})]
    back_in_queue, back_in_form = map(sign_in, logins)
    assert back_in_queue.response.context["answer"] == queue.response.context["answer"]
    assert (back_in_queue.value("reason"), back_in_form.value(DEBRIEF)) == ("A name", "Typed")


def test_every_form_with_fields_keeps_the_browser_from_restoring_them():
    for path in (ROOT / "annotation_ui/templates/console").rglob("*.html"):
        for form in re.findall(r'<form method="post".*?</form>', path.read_text(), re.S):
            if re.search(r'<select|<textarea|<input(?![^>]*type="hidden")|fields\.html', form):
                assert form.startswith('<form method="post" autocomplete="off"'), path


def test_a_forms_address_opened_by_itself_leads_to_the_console(answered, admin):
    response = admin.get(reverse("admin:decide", args=[Assignment.objects.first().pk]), follow=True)
    assert (response.status_code, response.request["PATH_INFO"]) == (200, "/console/")
