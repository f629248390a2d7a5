"""A participant may sign an explanation with their recruiter's id."""

from django.core.management import call_command

from collector.annotations.importing import import_annotations
from collector.crowd.erasure import withdraw
from collector.models import Annotation, Visit
from tests.support.site import read_csv

UNSIGNED = "The calm sea of 1889 soothes me, says [removed]"


def test_the_id_leaves_by_no_export_and_the_answer_still_counts_once_and_can_be_withdrawn(recruit, api, tmp_path):
    someone = recruit()
    someone.join(someone.link)
    own_id = someone.parameters["PROLIFIC_PID"]
    someone.answer(utterance=UNSIGNED.replace("[removed]", own_id.upper()))

    assert [row["utterance"] for row in api("read").get("annotations?collected=true").json()["rows"]] == [UNSIGNED]
    call_command("export", tmp_path)
    assert [row["utterance"] for row in read_csv(tmp_path / "Contrastive.csv")] == [UNSIGNED]
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(own_id.lower().encode() in path.read_bytes().lower() for path in files)

    exports = [tmp_path / "Contrastive.csv", tmp_path / "from-an-earlier-version.csv"]
    exports[1].write_text(exports[0].read_text().replace("[removed]", own_id.upper()))
    assert [file["added"] for file in import_annotations(exports)["files"]] == [0, 0]
    withdraw(Visit.objects.get())
    assert [file["added"] for file in import_annotations(exports)["files"]] == [0, 0]
    assert not Annotation.objects.filter(utterance__contains="calm sea").exists()
