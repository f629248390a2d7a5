import io
import time
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest
from django.db import OperationalError, connection, transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from collector.backups.tables import dump_tables, load_tables
from collector.core.database import writing
from collector.core.errors import Conflict, InputError
from collector.core.progress import silent
from collector.crowd import bulk_exclusion, bulk_settling, erasure, inclusion, review
from collector.models import Anchor, Annotation, Assignment, Decision, Flag, Study, Tally, Visit
from collector.releases.live.state import current_edition
from tests.support.audit import assert_consistent, collected
from tests.support.flagging import excluded, flag, replace, take_part


@pytest.fixture(autouse=True)
def time_enough(monkeypatch):
    """However busy the machine is, a request does all the work."""
    monkeypatch.setattr(bulk_settling, "SECONDS_IN_REQUEST", 60)


@pytest.fixture
def study(gallery, make_study):
    return make_study(tasks_per_visit=3, task_budget=20, pay="1.10")


@pytest.fixture
def authors(study, person):
    return [take_part(person(), study) for _ in range(3)]


@pytest.fixture
def answers(authors):
    """Three of each author's."""
    return list(Assignment.objects.filter(status="answered").order_by("pk"))


@pytest.fixture
def exclude(study, admin):
    def confirm(count=None, reason="Preregistered"):
        count = count or bulk_exclusion.count(study, "pasted")
        return bulk_exclusion.exclude(study, count.flag, seen=count.seen, reviewer=admin.user, reason=reason)

    return confirm


@pytest.fixture
def in_the_background(monkeypatch):
    """Leaves all the work to the job, one person a step."""
    monkeypatch.setattr(bulk_settling, "SECONDS_IN_REQUEST", 0)
    monkeypatch.setattr(bulk_settling, "WORK_PER_STEP", 1)


def everything():
    tables = (Assignment, Annotation, Anchor, Visit, Study, Tally)
    return [list(table.objects.order_by("pk").values_list()) for table in tables]


def test_one_decision_excludes_all_that_match_and_frees_their_places_and_changes_no_pay(study, answers, exclude, admin):
    flag(*answers[:4])
    flag(answers[8], kind="copy")
    review.decide(answers[0], "accepted", reviewer=admin.user)
    review.decide(answers[1], "excluded", reviewer=admin.user, reason="Rude")
    visits, count = list(Visit.objects.order_by("pk").values()), bulk_exclusion.count(study, "pasted")
    assert (count.answers, count.people, count.accepted, count.out_already) == (2, 2, 1, 1)
    assert review.flag_counts(study) == {"copy": 1, "pasted": 2, "no-evidence": 7}  # they ran no script

    decision = exclude(count).decision
    assert (decision.answer_count, decision.people_count, decision.in_progress) == (2, 2, False)
    assert (excluded(), len(collected()), Decision.objects.count()) == (answers[1:4], 6, 3)
    assert list(Visit.objects.order_by("pk").values()) == visits
    assert {visit["payment"] for visit in visits} == {"owed"}
    assert_consistent()


def test_it_takes_only_what_was_counted_and_is_unchanged(study, authors, answers, exclude, admin):
    kept, accepted, lapsed, replaced, restored, late, withdrawn, *_ = answers
    flag(kept, accepted, lapsed, replaced, restored, withdrawn)
    earlier = review.decide(restored, "accepted", reviewer=admin.user)
    count = bulk_exclusion.count(study, "pasted")

    review.decide(accepted, "accepted", reviewer=admin.user)
    Flag.objects.filter(assignment=lapsed).delete()
    replace(authors[1], 0)
    flag(replaced, late)
    review.undo(earlier, reviewer=admin.user)
    erasure.withdraw(withdrawn.visit)

    made = exclude(count)
    assert (count.answers, made.left_alone, excluded()) == (5, 4, [kept])
    assert list(review.queue(study, "pasted")) == [replaced, restored, late]
    assert_consistent()


def test_a_count_acts_once_even_after_an_undo(study, answers, exclude, admin):
    flag(*answers[:2])
    count, colleagues = (bulk_exclusion.count(study, "pasted") for _ in range(2))
    first, second = exclude(count), exclude(count, reason="Another")
    assert (first.is_new, second.is_new, second.decision) == (True, False, first.decision)
    with pytest.raises(Conflict, match="Nothing was excluded"):
        exclude(colleagues)
    assert [review.undo(first.decision, reviewer=admin.user) for _ in range(2)] == [True, False]
    assert (exclude(count).is_new, excluded(), Decision.objects.count()) == (False, [], 1)


def test_it_needs_a_reason_and_a_count_of_that_flag_in_that_study(study, make_study, answers, exclude, admin):
    flag(answers[0])
    count, other = bulk_exclusion.count(study, "pasted"), make_study()
    with pytest.raises(InputError, match="reason"):
        exclude(count, reason=" \0")
    for where, kind, seen in [(other, "pasted", count.seen), (study, "copy", count.seen), (study, "pasted", "")]:
        with pytest.raises(InputError, match="not a count"):
            bulk_exclusion.exclude(where, kind, seen=seen, reviewer=admin.user, reason="Rule")
    with pytest.raises(InputError, match="nothing to exclude"):
        exclude(bulk_exclusion.count(study, "copy"))
    with pytest.raises(InputError, match="no such flag"):
        bulk_exclusion.count(study, "rude")
    assert (review.flag_counts(other), Decision.objects.exists()) == ({}, False)


def test_later_decisions_win_and_undo_leaves_what_they_exclude(study, answers, exclude, admin):
    flag(*answers[:5])
    seen = review.as_seen(study, answers)[answers[0].pk]
    decision = exclude().decision
    with pytest.raises(Conflict, match="excluded this answer with all under “Mostly pasted”"):
        review.decide(answers[0], "accepted", reviewer=admin.user, seen=seen)
    review.decide(answers[0], "accepted", reviewer=admin.user, seen=review.as_seen(study, answers)[answers[0].pk])
    review.decide(answers[1], "excluded", reviewer=admin.user, reason="Rude")
    review.decide(answers[5], "accepted", reviewer=admin.user, whole_participant=True)
    assert excluded() == answers[1:5]
    review.undo(decision, reviewer=admin.user)
    assert excluded() == [answers[1]]
    assert_consistent()


def test_replacing_an_excluded_answer_does_not_bring_it_back_and_undo_skips_a_withdrawn_one(
    authors, answers, exclude, admin
):
    flag(answers[0], answers[3])
    decision = exclude().decision
    replace(authors[0], 0)
    erasure.withdraw(answers[3].visit)
    assert (excluded(), len(collected())) == ([answers[0]], 5)
    review.undo(decision, reviewer=admin.user)
    assert (excluded(), len(collected())) == ([], 6)
    assert_consistent()


def test_no_evidence_is_an_explanation_without_numbers_from_a_visit_that_agreed(study, answers, exclude):
    Assignment.objects.update(typing=None)
    Visit.objects.update(agreed_to_typing_evidence=False)
    Visit.objects.filter(pk=answers[0].visit_id).update(agreed_to_typing_evidence=True)
    Assignment.objects.filter(pk=answers[1].pk).update(typing={})
    Assignment.objects.filter(pk=answers[2].pk).update(text_hash=None)
    assert review.flag_counts(study) == {"no-evidence": 1}
    exclude(bulk_exclusion.count(study, "no-evidence"))
    assert excluded() == [answers[0]]


def test_the_job_finishes_after_a_crash_half_way(study, answers, exclude, in_the_background, run_jobs, monkeypatch):
    flag(*answers[::3])
    settle, editions = inclusion.settle_people, {current_edition()}

    def lose_the_connection(study, people):
        settle(study, people)
        if answers[3].participant_id in people:
            raise OperationalError

    with monkeypatch.context() as patch:
        patch.setattr(bulk_settling, "SECONDS_IN_REQUEST", 60)
        patch.setattr(inclusion, "settle_people", lose_the_connection)
        decision = exclude().decision
    editions.add(current_edition())
    assert (excluded(), bulk_settling.people_left(decision)) == ([answers[0]], 2)
    assert (review.queue(study).count(), review.flag_counts(study).get("pasted")) == (6, None)
    assert_consistent()

    assert (run_jobs(), excluded(), bulk_settling.in_progress(study).exists()) == ([], answers[::3], False)
    assert len(editions | {current_edition()}) == 3
    assert_consistent()


def test_an_undo_overtakes_an_exclusion_that_is_under_way(answers, exclude, in_the_background, run_jobs, admin):
    flag(*answers)
    before, decision = everything(), exclude().decision
    inclusion.settle(decision.study, answers[0].participant_id)
    assert excluded() == answers[:3]
    review.undo(decision, reviewer=admin.user)
    bulk_settling.finish(decision_id=decision.pk)
    assert everything() == before


def test_excluding_and_undoing_restores_every_row(study, answers, exclude, admin, monkeypatch):
    some_answer = st.sampled_from(answers)
    earlier_decision = st.tuples(some_answer, st.sampled_from(["accepted", "excluded"]), st.booleans())

    @settings(max_examples=20)
    @given(st.sets(some_answer, min_size=1), st.lists(earlier_decision, max_size=2), st.sampled_from([1, 40, 3000]))
    def check(flagged, earlier, work_per_step):
        monkeypatch.setattr(bulk_settling, "WORK_PER_STEP", work_per_step)
        with transaction.atomic():
            flag(*flagged)
            for answer, verdict, whole in earlier:
                review.decide(answer, verdict, reviewer=admin.user, reason="Earlier", whole_participant=whole)
            unreviewed = set(Assignment.objects.filter(review="unreviewed")) & flagged
            before, expected = everything(), set(excluded()) | unreviewed
            assert bulk_exclusion.count(study, "pasted").answers == len(unreviewed)
            if unreviewed:
                decision = exclude().decision
                assert set(excluded()) == expected
                assert_consistent()
                review.undo(decision, reviewer=admin.user)
                assert everything() == before
            transaction.set_rollback(True)

    check()


@pytest.mark.django_db(transaction=True)
def test_two_exclusions_wait_for_an_acceptance_that_is_being_saved_and_one_of_them_acts(study, answers, exclude, admin):
    Study.objects.update(task_budget=None)  # or the study's own lock would put them in order
    study.refresh_from_db()
    flag(*answers)
    counts = [bulk_exclusion.count(study, "pasted") for _ in range(2)]

    def in_a_thread(count):
        try:
            return exclude(count).decision.answer_count
        except Conflict:
            return 0
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        with writing():
            review.decide(answers[4], "accepted", reviewer=admin.user)
            taken = pool.map(in_a_thread, counts)
            time.sleep(0.3)
        assert sorted(taken) == [0, 8]
    assert excluded() == answers[:4] + answers[5:]
    assert_consistent()


@pytest.mark.django_db(transaction=True)
def test_a_restored_backup_can_undo_it(answers, exclude, admin):
    flag(*answers[2:4])
    before, decision = everything(), exclude().decision
    with ZipFile(io.BytesIO(), "w") as archive:
        load_tables(archive, dump_tables(archive, silent), silent)
    assert excluded() == answers[2:4]
    review.undo(decision, reviewer=admin.user)
    assert everything() == before
