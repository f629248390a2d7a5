"""The live rows and embeddings, which are a release's without the freezing."""

import io
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from collector.annotations import live_cache
from collector.core.progress import silent
from collector.crowd import review
from collector.crowd.erasure import withdraw
from collector.imports.paintings import undo_import
from collector.models import Annotation, Assignment, Embedding, Neighbourhood, Painting, Source, Visit
from collector.releases.export import export
from collector.releases.frames import as_lists
from collector.releases.freezing import freeze
from collector.releases.live import cached_dataset, reading, state
from collector.releases.options import Options
from collector.tidying import tidy
from tests.support.gallery import import_rows
from tests.support.people import Person


@pytest.fixture
def reader(api):
    return api("read")


def live(reader, path="annotations.parquet", **filters):
    response = reader.get(path, filters)
    assert response.status_code == 200, response.content
    return pl.read_parquet(io.BytesIO(b"".join(response.streaming_content)))


def pages(reader, **query):
    page = reader.get("annotations", query).json()
    yield page["rows"]
    while page["next"]:
        page = reader.get(page["next"]).json()
        yield page["rows"]


def test_after_every_kind_of_change_the_rows_are_an_exports_and_keep_their_ids(
    gallery, make_study, person, reader, admin, tmp_path, monkeypatch
):
    monkeypatch.setattr(state, "UNSETTLED_ROWS", 2)  # so that rows come from the cache, and it is made again too
    monkeypatch.setattr(cached_dataset, "MOST_READ_AGAIN", 4)
    study, first, second, known = make_study(tasks_per_visit=20), person(), person(), {}
    first.join(study.link)
    second.join(study.link)

    def decide(verdict):
        answer = Assignment.objects.filter(status="answered").earliest("pk")
        return review.decide(answer, verdict, reviewer=admin.user, reason="Off topic")

    decisions = []
    changes = [
        lambda: None,
        lambda: [first.answer() for _ in range(3)],
        lambda: [second.answer(choice="none"), *(second.answer() for _ in range(4))],
        first.answer,
        lambda: decisions.append(decide("accepted")),
        lambda: review.undo(decisions[0], reviewer=admin.user),
        lambda: decide("excluded"),
        lambda: import_rows([["p1", "fear", "", "r1", "3"]], ["image", "label", "caption", "rater", "Q"], keep=["Q"]),
        lambda: withdraw(Visit.objects.latest("pk")),
        lambda: undo_import(Source.objects.latest("pk").pk),
        freeze,
    ]
    sizes = []
    for change in changes:
        change()
        export(tmp_path, Options())
        rows, exported = live(reader), pl.read_parquet(tmp_path / "annotations.parquet")
        assert (rows.schema, rows.drop("id").rows()) == (exported.schema, exported.drop("id").rows())
        assert all(known.setdefault(pk, text) == text for pk, text in rows.select("id", "utterance").rows())
        sizes.append(rows.height)
    assert sizes == [200, 203, 207, 208, 208, 208, 207, 208, 204, 203, 203]


def test_reading_writes_nothing_and_gives_no_recruiters_id_and_no_trial(finished, reader):
    paid, trial = finished(), finished()
    Visit.objects.filter(pk=trial.visit.pk).update(trial=Visit.Trial.HELD)
    review.inclusion.settle(trial.visit.study, trial.visit.participant_id)
    with CaptureQueriesContext(connection) as queries:
        rows, [listed] = live(reader), pages(reader)
    written = [sql for query in queries if (sql := str(query["sql"])).startswith(("INSERT", "UPDATE", "DELETE"))]
    assert [sql for sql in written if "apitoken" not in sql] == []
    assert set(rows["participant"]) == {None, paid.visit.participant.pseudonym}
    assert [each for each in paid.parameters.values() if each in rows.write_json() + json.dumps(listed)] == []


def test_a_withdrawal_empties_the_cache_at_once_and_tidying_drops_an_old_one(
    collected, reader, django_capture_on_commit_callbacks
):
    live(reader)
    tidy(progress=silent)
    assert list(live_cache.folder().iterdir())
    with django_capture_on_commit_callbacks(execute=True):
        withdraw(Visit.objects.earliest("pk"))
    assert not list(live_cache.folder().iterdir())
    live(reader)
    import_rows([["Baroque", "p0", "fear", "came later", 1]])
    tidy(progress=silent)
    assert not list(live_cache.folder().iterdir())


def test_filters_and_dates(collected, reader):
    Source.objects.update(created_at=datetime(2026, 3, 1, 23, 59, tzinfo=UTC))
    Assignment.objects.filter(status="answered").update(ended_at=datetime(2026, 3, 2, 23, 59, 59, tzinfo=UTC))
    Assignment.objects.filter(language="es").update(ended_at=datetime(2026, 3, 3, tzinfo=UTC))
    days = live(reader)["date"].value_counts().sort("date").rows()
    assert days == [(date(2026, 3, 1), 600), (date(2026, 3, 2), 22), (date(2026, 3, 3), 11)]
    awed = Annotation.objects.filter(emotion__in=[1, 8]).count()
    for filters, count in (
        ({"study": collected.slug}, 33),
        ({"source": Source.objects.get().name}, 600),
        ({"collected": "false"}, 600),
        ({"language": "Spanish"}, 11),
        ({"emotion": ["Awe", "something else"]}, awed),
        ({"version": "new", "language": "en"}, 22),
        ({"since": "2026-03-02", "until": "2026-03-02"}, 22),
        ({"participant": Visit.objects.earliest("pk").participant.pseudonym}, 11),
        ({"art_style": "Baroque", "painting": "p0", "version": "old"}, 5),
        ({"since": "2030-01-01"}, 0),
    ):
        rows = live(reader, **filters)
        assert rows.height == count, filters
        assert [row for page in pages(reader, limit=250, **filters) for row in page] == json.loads(rows.write_json())


@pytest.mark.parametrize("path", ["annotations", "annotations.parquet"])
@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("study=pilto", 'No study is called "pilto"'),
        ("source=x.csv", "No imported file"),
        ("emotion=joy", "not one of the labels"),
        ("stduy=pilot", 'no filter called "stduy"'),
        ("since=yesterday", "since"),
    ],
)
def test_a_mistyped_filter_is_refused(reader, path, query, message):
    response = reader.get(f"{path}?{query}")
    assert (response.status_code, message in response.json()["detail"]) == (422, True)


def test_paging_skips_and_repeats_nothing_while_answers_come_and_go(gallery, make_study, person, reader):
    leaver, stayer, study = person(), person(), make_study()
    for someone in (leaver, stayer):
        someone.join(study.link)
        someone.answer()
    turning = pages(reader, limit=67)
    seen = next(turning)
    stayer.answer()
    with CaptureQueriesContext(connection) as queries:
        seen += next(turning)
    assert not [query for query in queries if "collector_annotation" in str(query["sql"])]
    withdraw(Visit.objects.earliest("pk"))
    seen += next(turning)
    stayer.answer()
    seen += [row for page in turning for row in page]
    assert [row["id"] for row in seen] == list(Annotation.objects.order_by("pk").values_list("pk", flat=True))
    assert len(seen) == 203


def test_too_many_downloads_at_once_are_told_to_try_again(gallery, reader, monkeypatch):
    monkeypatch.setattr(reading, "_places", reading.threading.Semaphore(0))
    response = reader.get("annotations.parquet")
    assert (response.status_code, "Try again" in response.json()["detail"]) == (429, True)


def test_an_empty_installation_gives_empty_tables(reader):
    assert (live(reader).height, live(reader, "embeddings.parquet").height, list(pages(reader))) == (0, 0, [[]])


def test_embeddings_and_neighbours_agree_in_the_api_and_the_export(gallery, reader, tmp_path):
    import_rows([["Baroque", "no picture", "awe", "", 1]])
    waiting = Painting.objects.create(key="New/n", art_style="New", name="n", digest="d")
    Neighbourhood.objects.filter(pk=gallery[1].pk).update(ids=b"", similarities=b"")
    assert "embeddings.parquet" in export(tmp_path, Options(), only="combined", embeddings=True)["files"]
    table = live(reader, "embeddings.parquet")
    assert table.equals(pl.read_parquet(tmp_path / "embeddings.parquet"))
    assert table["painting"].to_list() == [each.name for each in [*gallery, waiting]]
    assert (table["embedding"][40], table["neighbours"][40], table["neighbours"][1]) == (None, None, None)
    vectors = np.stack(table["embedding"][:40].to_numpy())
    assert vectors[3].tobytes() == bytes(Embedding.objects.get(pk=gallery[3].pk).vector)

    nearest = np.argsort(-vectors @ vectors[3])[1:25]
    listed = reader.get("neighbours", {"painting": "Cubism/p3"}).json()
    names = [f"{each['art_style']}/{each['painting']}" for each in listed]
    assert names == table["neighbours"][3].to_list() == [gallery[place].key for place in nearest]
    assert [each["similarity"] for each in listed] == table["similarities"][3].to_list()
    assert [reader.get("neighbours", {"painting": name}).status_code for name in ("No/such", "New/n")] == [404, 422]
    assert "embeddings.parquet" in export(tmp_path, Options(), only="combined")["removed"]


@given(lists=st.lists(st.lists(st.integers(0, 9), max_size=3), max_size=6))
def test_values_are_cut_into_the_lists_that_they_came_from(lists):
    values = pl.Series([value for each in lists for value in each], dtype=pl.Int64)
    assert as_lists(values, pl.Series(map(len, lists), dtype=pl.UInt32)).to_list() == [each or None for each in lists]


def test_one_pandas_line_reads_a_served_site_whose_rows_another_process_writes(any_site):
    site, size = any_site.seed(), reading.MOST_WRITTEN_HERE + 200
    token = site.python(
        f"""
from django.contrib.auth.models import User
from collector.releases.tokens import issue_token
from tests.support.gallery import import_rows
import_rows(["Baroque", "p39", "awe", f"remark {{n}}", 1] for n in range({reading.MOST_WRITTEN_HERE}))
print(issue_token(User.objects.create_superuser("admin"), "notebook", "read"))"""
    ).strip()
    link, someone = site.study(), Person(site.url)
    site.serve()

    def read(path="annotations.parquet"):
        return pd.read_parquet(f"{site.url}/api/v1/{path}", storage_options={"Authorization": f"Bearer {token}"})

    with ThreadPoolExecutor(3) as notebooks:
        assert [len(rows) for rows in notebooks.map(read, ["annotations.parquet"] * 3)] == [size] * 3
    someone.join(link)
    someone.answer(utterance="The grey light makes me feel so alone")
    assert list(read("annotations.parquet?study=pilot").utterance) == ["The grey light makes me feel so alone"]
    assert len(read()) == size + 1
    assert np.stack(read("embeddings.parquet").embedding).shape == (40, 512)
    assert site.query("SELECT COUNT(*) FROM collector_painting WHERE split <> ''") == [(0,)]


def test_a_painting_is_found_with_or_without_its_style(gallery, reader):
    by_name, by_both = (live(reader, f"annotations.parquet?painting={each}") for each in (gallery[0].name, gallery[0]))
    assert by_name.height > 0
    assert by_both.equals(by_name)
