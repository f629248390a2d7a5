"""The manual's task kind is added as it says, in one file."""

import re
import sys

import pytest
from django.core.management import call_command

from collector.balance.statistics import current_figures
from collector.collecting import kinds
from collector.crowd.recruiters import study_path
from collector.models import Study
from collector.releases.freezing import freeze
from tests.support.audit import assert_consistent
from tests.support.site import ROOT


@pytest.fixture
def second_opinion(tmp_path, monkeypatch):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S)[1]
    (tmp_path / "second_opinion.py").write_text(code)
    monkeypatch.setattr(kinds, "__path__", [*kinds.__path__, str(tmp_path)])
    kinds.all_kinds.cache_clear()
    yield
    kinds.all_kinds.cache_clear()
    sys.modules.pop(f"{kinds.__name__}.second_opinion", None)


def test_the_manuals_kind_runs_from_the_command_to_a_release(second_opinion, gallery, person, tab):
    call_command("create_study", "again", "--kind", "second-opinion", "--tasks-per-visit", "2", "--scale", "arousal")
    study, someone = Study.objects.get(), person()
    assert set(study.anchors.values_list("painting", flat=True)) == {painting.pk for painting in gallery[20:]}
    someone.open(study_path(study))
    assert "very different things" in someone.send().text
    someone.send()
    assert [someone.answer(scale_arousal="4").status for _ in range(2)] == [200, 200]
    assert current_figures()["first_impressions"]["annotations"] == 202
    assert [(each["kind"], each["answers"]) for each in freeze().manifest["studies"]] == [("second-opinion", 2)]
    assert "Second opinion" in tab("study", study.pk).text
    assert "Second opinion" in tab("collector_study_add").text
    assert_consistent()
