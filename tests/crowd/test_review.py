import pytest
from django.urls import reverse

from collector.annotations.tallies import in_dataset
from collector.core.errors import InputError
from collector.crowd import review, visits
from collector.models import Assignment, Decision, Visit
from tests.support.audit import assert_consistent


def kept():
    return in_dataset().filter(source=None).count()


def reviews():
    return list(Assignment.objects.filter(status="answered").order_by("pk").values_list("review", flat=True))


def test_excluding_reopens_the_place_and_undoing_after_it_went_makes_surplus(gallery, make_study, person, admin):
    study, first, second = make_study(task_budget=1), person(), person()
    first.join(study.link)
    first.work()
    answer = Assignment.objects.get()
    with pytest.raises(InputError, match="reason"):
        review.decide(answer, "excluded", reviewer=admin.user)
    decision = review.decide(answer, "excluded", reviewer=admin.user, reason="Off topic")
    assert kept() == 0
    assert second.join(study.link).is_task
    second.work()
    review.undo(decision, reviewer=admin.user)
    answer.refresh_from_db()
    assert (kept(), answer.surplus, answer.review) == (2, True, "unreviewed")
    assert Decision.objects.get().undone_by == admin.user
    assert_consistent()


def test_excluding_a_participant_covers_later_answers_and_costs_no_pay(recruit, admin):
    someone = recruit()
    someone.join(someone.link)
    someone.answer()
    decision = review.decide(
        Assignment.objects.get(), "excluded", reviewer=admin.user, reason="Bot", whole_participant=True
    )
    assert "cc=DONE" in someone.finish().text
    assert (kept(), reviews(), Visit.objects.get().payment) == (0, ["excluded"] * 3, "owed")
    assert_consistent()
    review.undo(decision, reviewer=admin.user)
    assert (kept(), reviews()) == (3, ["unreviewed"] * 3)


def test_decisions_stack_and_can_be_undone_in_any_order(finished, admin):
    finished()
    first, second, _ = Assignment.objects.order_by("pk")
    single = review.decide(first, "excluded", reviewer=admin.user, reason="Rude")
    assert review.decide(first, "excluded", reviewer=admin.user, reason="Rude") == single
    whole = review.decide(second, "accepted", reviewer=admin.user, whole_participant=True)
    assert reviews() == ["excluded", "accepted", "accepted"]
    review.undo(single, reviewer=admin.user)
    assert reviews() == ["accepted"] * 3
    review.undo(whole, reviewer=admin.user)
    assert reviews() == ["unreviewed"] * 3


def test_the_queue_shows_the_most_flagged_first_with_its_text_as_text(gallery, make_study, person, signed_in):
    study, someone = make_study(), person()
    someone.join(study.link)
    someone.answer()
    flagged = someone.page.assignment_id
    someone.answer(utterance="A <script>alert(1)</script> dark and lonely street")
    Assignment.objects.filter(pk=flagged).update(suspicion=2)
    response = signed_in("reviewer").get(reverse("admin:review", args=[study.pk]))
    assert response.context["answer"].pk == flagged
    assert "A &lt;script&gt;alert(1)" in response.text


def test_an_exclusion_that_lands_during_a_request_covers_its_answer(gallery, make_study, person, admin, monkeypatch):
    someone = person()
    someone.join(make_study().link)
    someone.answer()
    submit = visits.submit

    def excluded_meanwhile(*arguments, **options):
        review.decide(Assignment.objects.first(), "excluded", reviewer=admin.user, reason="Bot", whole_participant=True)
        submit(*arguments, **options)

    monkeypatch.setattr(visits, "submit", excluded_meanwhile)
    someone.answer()
    assert kept() == 0
    assert_consistent()
