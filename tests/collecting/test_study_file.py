"""A study as a file, through the commands, the console and the API."""

import io
import re
import tomllib

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from collector.collecting.language_notes import language_warnings
from collector.collecting.studies import change_settings
from collector.collecting.study_file import settings_of
from collector.collecting.study_schema import KEYS
from collector.core.errors import InputError
from collector.core.settings_files import as_toml
from collector.labels.configuring import configure
from collector.labels.presets import PRESETS
from collector.management.commands.create_study import Command
from collector.models import Study
from tests.support.site import ROOT

EXAMPLE = re.search(r"```toml\n(.*?)```", (ROOT / "docs/studies.md").read_text(), re.S)[1]


def run(*arguments):
    printed = io.StringIO()
    call_command(*map(str, arguments), stdout=printed)
    return printed.getvalue()


@pytest.fixture
def create(gallery, tmp_path):
    def from_text(text, *options, slug="filed"):
        (tmp_path / "study.toml").write_text(text)
        run("create_study", slug, "--file", tmp_path / "study.toml", *options)
        return Study.objects.get(slug=slug)

    return from_text


def test_every_setting_and_every_option_is_a_key():
    assert {field.name for field in Study._meta.fields if field.editable} - {"id", "slug"} == set(KEYS)
    (command := Command()).create_parser("diptych", "create_study")
    assert set(command.keys) < set(KEYS)


def test_a_file_is_shown_again_whole_and_makes_the_same_study(create):
    create(EXAMPLE, "--tasks-per-visit", 3, "--style", "Cubism")
    shown = run("show_study", "filed")
    assert (
        tomllib.loads(shown).items() >= (tomllib.loads(EXAMPLE) | {"tasks_per_visit": 3, "styles": ["Cubism"]}).items()
    )
    create(shown, slug="again")
    assert run("show_study", "again") == shown


@given(st.text(), st.text(st.sampled_from("a\"\\\n\r\t\x7f '")))
def test_any_text_survives_being_written(anything, awkward):
    settings = {"texts": {"pt-br": {"consent": awkward, "questions": [anything, awkward]}}, "title": anything}
    assert tomllib.loads(as_toml(settings)) == settings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("per_ancor = 7", "study.toml, per_ancor: There is no such key. Is it per_anchor?"),
        ('per_anchor = "7"', "study.toml, per_anchor: This must be a whole number"),
        ("per_anchor = 0", "study.toml, per_anchor: Ensure this value"),
        ("pay = 1.005", "study.toml, pay: "),
        ('languages = "fr"', "study.toml, languages: This must be a list"),
        ('languages = ["fr", "x y z"]', "study.toml, languages[2]: “x y z” is not a language tag"),
        ('kind = "blind-check"', "study.toml, kind: Choose from contrastive, first-impression"),
        ('[[scales]]\nkey = "a"\n[[scales]]\nkey = "b"\nhigh = 1', "study.toml, scales[2]: A scale has 2 to 11"),
        ('[[scales]]\nkey = "a"\n[[scales]]\nkey = "a"', "study.toml, scales[2].key: An earlier scale"),
        ('[texts.fr]\nconsnet = "x"', "study.toml, texts.fr.consnet: There is no such key. Is it consent?"),
        ('[texts.en]\nconsent = "x"\nper_anchor = 2', "texts.en.per_anchor: There is no such key. It belongs under"),
        ('[texts.fr]\nconsent = "x"', "study.toml, texts.en.consent: This study has a consent text of its own"),
        ('title = "a\\u0000"', "study.toml, title: This holds a NUL"),
        ("\n\ntitle = unquoted", "line 3"),
    ],
)
def test_a_wrong_key_or_value_is_named_with_its_place(create, text, message):
    with pytest.raises(CommandError, match=re.escape(message)):
        create(text)
    assert not Study.objects.exists()


def test_each_language_gets_its_own_texts_and_questions(create, person):
    study = create(EXAMPLE + 'examples = "Un *bon* exemple"', "--tasks-per-visit", 1)
    someone = person(**{"Accept-Language": "fr-CA"})
    assert "menée par" in someone.open(f"/s/{study.token}/").text
    assert "Un <em>bon</em> exemple" in someone.send().text
    assert "Pas du tout" in someone.send().text
    assert "Allez-vous" in someone.answer(scale_arousal=1, scale_familiarity=5).text
    someone.send(**{"reply-0": "Jamais"})
    assert study.visits.get().replies == {"Allez-vous au musée ?": "Jamais"}


def test_a_study_with_its_own_consent_cannot_add_a_language_without_one(create, tab):
    study = create(EXAMPLE)
    with pytest.raises(InputError, match=r"texts\.de\.consent"):
        change_settings(study, {"languages": ["en", "de"]})
    refused = tab("collector_study_change", study.pk).press("Save", languages=["en", "fr", "de"])
    assert list(refused.response.context["adminform"].form.errors) == ["texts.de.consent"]
    assert refused.press("Save", **{"texts.de.consent": "Diese Studie …"}).said("success")
    expected = tomllib.loads(EXAMPLE)["texts"] | {"de": {"consent": "Diese Studie …"}}
    assert Study.objects.values_list("languages", "texts").get() == (["en", "fr", "de"], expected)


def test_the_form_keeps_what_only_a_file_can_say(gallery, tab):
    file = SimpleUploadedFile("study.toml", EXAMPLE.encode())
    assert tab("studies").press("Make a draft", slug="mine", file=file).said("success")
    study = Study.objects.get(state="draft")
    form = tab("collector_study_change", study.pk)
    assert form.press("Save").said("info") == ["There was nothing new to save."]
    form.press("Save", scales=form.value("scales").replace("arousal | 1 | 7", "intensity"), hide_votes="on")
    own = tomllib.loads(EXAMPLE)["scales"][1]
    assert Study.objects.values_list("scales", "hide_votes").get() == (
        [{"key": "intensity", "low": 1, "high": 7}, own],
        True,
    )


def test_a_copy_a_public_file_and_the_api_have_no_codes(create, tab, admin, api):
    study = create('completion_code = "SECRET"\ncompletion_url = "https://a.example/?k=SECRET"\n' + EXAMPLE)
    page, public = tab("study", study.pk), settings_of(study, private=False)
    assert "SECRET" not in str(public)
    for _ in range(2):
        page.press("Copy the study")
    copy = Study.objects.exclude(pk=study.pk).get()
    assert (copy.state, settings_of(copy, private=False), copy.completion_url) == ("draft", public, "")
    assert copy.completion_code != "SECRET"
    assert admin.get(f"/console/studies/{study.pk}/study.toml").text == run("show_study", "filed")
    assert tomllib.loads(admin.get(f"/console/studies/{study.pk}/study.toml?public").text) == public
    replies = [script.get("studies/filed") for script in (api("read"), api("releases", "researcher"))]
    assert (replies[0].json(), replies[1].status_code) == (public, 403)


def test_a_study_is_warned_of_what_its_languages_lack_and_not_of_labels_that_it_does_not_offer(create):
    earlier = create('languages = ["fr"]', slug="earlier")
    configure({"labels": [*PRESETS["artemis"], {"key": "nostalgia", "pole": "positive", "names": {"fr": "Nostalgie"}}]})
    study = create('languages = ["fr", "de"]\n[texts.fr]\ndebrief = "Merci"')
    assert language_warnings(earlier) == []
    assert language_warnings(study) == [
        "These words of the labels, scales or pages are not translated into de: “Nostalgia”.",
        "In de, these texts are the built-in ones or none, and not your own: debrief.",
    ]


def test_saving_the_form_leaves_alone_what_lines_cannot_say(create, tab):
    scale = '[[scales]]\nkey = "a"\nquestion.en = "This | that?"\nlow_name.en = "No"\nhigh_name.en = "Yes"\n'
    study = create(scale + '[texts.en]\nquestions = ["One\\nquestion"]', "--draft")
    assert tab("collector_study_change", study.pk).press("Save", **{"texts.en.debrief": "Thanks"}).said("success")
    texts = {"en": {"questions": ["One\nquestion"], "debrief": "Thanks"}}
    assert Study.objects.values_list("scales", "texts").get() == (study.scales, texts)


def test_a_new_studys_scale_is_worded_in_its_first_language(gallery, tab):
    tab("collector_study_add").press("Save", slug="neu", languages=["de", "fr"], scales="naehe | 1 | 5 | Wie nah?")
    assert Study.objects.get().scales == [{"key": "naehe", "low": 1, "high": 5, "question": {"de": "Wie nah?"}}]
