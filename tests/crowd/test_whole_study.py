"""Random lives of a paid study. After each step, the counts agree and the ledger equals independent books."""

from collections import Counter
from datetime import timedelta
from decimal import Decimal
from urllib.parse import urlencode

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from collector.balance import cache
from collector.balance.statistics import follow_answers
from collector.collecting.leases import expire_leases
from collector.core.errors import Conflict
from collector.crowd import bonuses, ledger, pay, review, syncing
from collector.crowd.study_state import set_state
from collector.models import Annotation, Assignment, BonusBatch, Decision, Report, Tally, Visit
from collector.pictures.hiding import set_hidden
from collector.releases.export import export
from collector.releases.options import Options
from tests.support.audit import assert_consistent
from tests.support.books import Books, Extra, Sitting, Verdict
from tests.support.gallery import LABELS, make_gallery
from tests.support.people import sentence
from tests.support.prolific import PREVIEW, STUDY
from tests.support.site import read_csv

PAY, PER_ANCHOR = Decimal("1.10"), 2
picks = st.integers(0, 11)


def pick(items, number):
    return items[number % len(items)] if items else None


class WholeStudy(RuleBasedStateMachine):
    def __init__(self, world):
        super().__init__()
        self.world, self.prolific = world, world["prolific"]
        self.books, self.browsers, self.chosen, self.review_pages = Books(PAY), {}, set(), []
        self.prolific.submissions.clear()
        self.transaction = transaction.atomic()
        self.transaction.__enter__()

    def teardown(self):
        transaction.set_rollback(True)
        self.transaction.__exit__(None, None, None)

    @initialize(budget=st.sampled_from([None, 11]))
    def begin(self, budget):
        options = {"recruiter": "prolific", "recruiter_study_ids": [STUDY], "checks": False, "task_budget": budget}
        self.study = self.world["make_study"](pay=PAY, per_anchor=PER_ANCHOR, tasks_per_visit=2, **options)
        for number, answers in enumerate((2, 2, 1)):
            self.join()
            for _ in range(answers):
                self.answer(number, 0)
        self.open_review_page(0)
        self.give_bonuses([0, 1], "0.50", another=False)

    def _arrive(self, ids, *, trial=False):
        someone = self.world["person"]()
        someone.join(f"{self.study.link}?{urlencode(ids)}")
        if visit := Visit.objects.filter(submission_id=ids["SESSION_ID"]).first():
            person = ids["SESSION_ID"] if trial else ids["PROLIFIC_PID"]
            sitting = Sitting(visit.pk, person, ids["SESSION_ID"], trial, state="" if trial else "ACTIVE")
            self.books.sittings.append(sitting)
            self.browsers[sitting] = someone
            self._note_end(sitting)

    def _note_end(self, sitting):
        if self.browsers[sitting].page.action.endswith("/finish/") and not sitting.finished:
            sitting.finished = True
            remote = self.prolific.submissions.get(sitting.submission, {})
            if remote.get("status") == "ACTIVE":
                remote["status"] = "AWAITING REVIEW"

    @rule()
    def join(self):
        self._arrive(self.prolific.add())

    @rule()
    def preview(self):
        self._arrive(PREVIEW | {"SESSION_ID": f"preview{len(self.books.sittings)}"}, trial=True)

    @rule(who=picks)
    def retake(self, who):
        self._arrive(self.prolific.add(person=pick(self._real(), who).person))

    def _real(self):
        return [each for each in self.books.sittings if each.submission in self.prolific.submissions]

    @rule(who=picks, tile=picks)
    def answer(self, who, tile):
        """From the page as they last saw it, whatever has happened to its lease or its paintings."""
        sittings = self.books.sittings
        sitting = pick(sittings, who)
        sitting = sitting if sitting.working else pick([each for each in sittings if each.working] or sittings, who)
        someone, text = self.browsers[sitting], sentence()
        fresh = [pk for pk in someone.page.candidates if (sitting.person, pk) not in self.chosen]
        if someone.page.is_task and fresh:
            self.chosen.add((sitting.person, choice := pick(fresh, tile)))
            someone.answer(choice=choice, utterance=text)
            for answer in Annotation.objects.filter(utterance=text).values_list("assignment", flat=True):
                sitting.texts[answer] = text
        else:
            someone.open(self.study.link)
        self._note_end(sitting)

    @rule()
    def expire(self):
        Assignment.objects.filter(status="leased").update(expires_at=timezone.now() - timedelta(minutes=1))
        expire_leases()

    @rule(who=picks)
    def withdraw(self, who):
        sitting = pick(self.books.sittings, who)
        if self.browsers[sitting].open(f"{self.study.link}withdraw/").action.endswith("/withdraw/"):
            self.browsers[sitting].send()
            for each in self.books.sittings:
                if each.person == sitting.person:
                    each.withdrawn, each.texts = True, {}

    @rule(who=picks, state=st.sampled_from(["RETURNED", "RETURNED", "TIMED-OUT"]))
    def end_at_prolific(self, who, state):
        remote = self.prolific.submissions[pick(self._real(), who).submission]
        if remote["status"] != "APPROVED":
            remote["status"] = state
        self.sync(None)

    @rule(waived_meanwhile=st.none() | picks)
    def sync(self, waived_meanwhile):
        for sitting in self._real():
            self.books.change(sitting, state=self.prolific.submissions[sitting.submission]["status"])
        approve = syncing.prolific.approve

        def watched(submission):
            sitting = next(each for each in self.books.sittings if each.submission == submission)
            assert (sitting.payment, sitting.approval_wanted) == ("owed", True), "approved, but not owed"
            if waived_meanwhile is not None and (other := pick(self.books.sittings, waived_meanwhile)) is not sitting:
                self._mark("waive", [other])
            if sitting.state in ("RETURNED", "TIMED-OUT"):
                sitting.approval_wanted = False
            sitting.approval_failed = True  # unless the next line returns
            state = approve(submission)
            self.books.change(sitting, state=state, times_paid=sitting.times_paid + 1)
            return state

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(syncing.prolific, "approve", watched)
            syncing.sync_studies(study_id=self.study.pk)

    @rule(waived_meanwhile=st.none() | picks)
    def approve_all(self, waived_meanwhile):
        ledger.approve_all(self.study, shown_at=timezone.now())
        for sitting in self._real():
            sitting.approval_wanted = sitting.payment == "owed"
        self.sync(waived_meanwhile)

    @rule(action=st.sampled_from(["paid", "owed", "waive", "keep", "leave-out", "keep-trial"]), who=st.lists(picks))
    def mark(self, action, who):
        self._mark(action, {pick(self.books.sittings, number) for number in who} or self.books.sittings)

    def _mark(self, action, sittings):
        ledger.mark(self.study, action, {sitting.id: None for sitting in sittings})
        for sitting in sittings:
            if (
                action == "paid"
                and sitting.payment == "owed"
                and (sitting.approval_failed or not sitting.approval_wanted)
            ):
                self.books.change(sitting, times_paid=sitting.times_paid + 1)
            elif action == "owed" and not (sitting.is_due or sitting.trial):
                self.books.change(sitting, marked_owed=not sitting.earned, waived=False)
            elif action == "waive" and sitting.payment != "paid":
                self.books.change(sitting, waived=True)
            elif action in ("keep", "leave-out"):
                self.books.change(sitting, kept=action == "keep")
            elif action == "keep-trial":
                self.books.change(sitting, trial=False)

    @rule(who=st.lists(picks, min_size=1), amount=st.sampled_from(["0.50", "1.25", "0"]), another=st.booleans())
    def give_bonuses(self, who, amount, another):
        sittings, amount = {pick(self.books.sittings, number) for number in who}, Decimal(amount)
        bonuses.give(self.study, amount, {sitting.id: None for sitting in sittings}, another=another)
        for sitting in sittings:
            theirs = [each for each in self.books.extras if each.sitting is sitting]
            replaced = [each for each in theirs if not (each.batch or another)]
            can_be_paid = sitting.is_due and sitting in self._real()
            if (amount and not can_be_paid) or (theirs and not replaced and not another):
                continue
            self.books.extras = [each for each in self.books.extras if each not in replaced]
            if amount:
                self.books.extras.append(Extra(sitting, amount))

    @rule(then_send=st.booleans())
    def batch(self, then_send):
        for batch in bonuses.make_batches(self.study):
            for extra in self.books.extras:
                if extra.sitting.is_due and not extra.batch:
                    extra.batch = batch.pk
        if then_send:
            self.send_batch(0)

    def _unsent_batch(self, number):
        batch = pick(list(BonusBatch.objects.filter(paid_at=None).order_by("-pk")), number)
        return batch, [each for each in self.books.extras if batch and each.batch == batch.pk]

    @rule(which=picks)
    def send_batch(self, which):
        batch, extras = self._unsent_batch(which)
        if not batch:
            return
        if not all(each.sitting.is_due for each in extras):
            with pytest.raises(Conflict):
                bonuses.batch_file(batch)
            return
        expected = Counter()
        for extra in extras:
            expected[extra.sitting.person] += extra.amount
            extra.times_paid += 1
        lines = sorted(bonuses.batch_file(batch).split())
        assert lines == sorted(f"{person},{amount:.2f}" for person, amount in expected.items())
        bonuses.set_paid(self.study, batch.pk, paid=True)

    @rule(which=picks)
    def void_batch(self, which):
        batch, extras = self._unsent_batch(which)
        bonuses.void(self.study, batch.pk if batch else 0)
        for extra in extras:
            extra.batch = None

    @rule(which=picks)
    def open_review_page(self, which):
        answers = [(sitting, answer) for sitting in self.books.sittings for answer in sitting.texts]
        if answers:
            sitting, answer = pick(answers, which)
            shown = self.books.verdicts_on(sitting.person, answer)
            version = review.answer_version(Assignment.objects.get(pk=answer))
            self.review_pages.append((sitting, answer, shown, review.Seen(version, shown[-1].id if shown else 0)))

    @rule(page=picks, verdicts=st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=2))
    def decide(self, page, verdicts):
        """Each verdict is another reviewer's, on a page that may be old."""
        sitting, answer, shown, seen = pick(self.review_pages, page)
        for excludes, whole in verdicts:
            unseen = [each for each in self.books.verdicts_on(sitting.person, answer) if each not in shown]
            how = {"reviewer": self.world["reviewer"], "reason": sentence(), "whole_participant": whole, "seen": seen}
            try:
                made = review.decide(Assignment.objects.get(pk=answer), "excluded" if excludes else "accepted", **how)
            except Conflict:
                made = None
            if answer in sitting.texts and all(each.excludes == excludes for each in unseen):
                self.books.verdicts.append(Verdict(made.pk, sitting.person, None if whole else answer, excludes))

    @rule(which=picks)
    def undo(self, which):
        if verdict := pick(self.books.verdicts, which):
            review.undo(Decision.objects.get(pk=verdict.id), reviewer=self.world["reviewer"])
            self.books.verdicts.remove(verdict)

    @rule(which=picks, hidden=st.booleans())
    def hide(self, which, hidden):
        set_hidden([self.world["gallery"][which].pk], hidden=hidden)

    @rule()
    def close_or_reopen(self):
        closing = self.study.state == "open"
        set_state(self.study, "closed" if closing else "open")
        for sitting in self.books.sittings:
            if sitting.working:
                present = not sitting.trial and sitting.state not in ("RETURNED", "TIMED-OUT")
                self.books.change(sitting, under_way_at_close=closing and present)

    @invariant()
    def tallies_equal_a_recount_the_export_and_the_dashboard(self):
        assert_consistent()
        export(self.world["folder"], Options(), only="artemis")
        rows = read_csv(self.world["folder"] / "Contrastive.csv")
        assert sorted(row["utterance"] for row in rows) == self.books.dataset(), "the export differs from the books"
        tallied = Counter()
        for name, emotion, count in Tally.objects.filter(contrastive=True).values_list(
            "painting__name", "emotion", "count"
        ):
            tallied += {(name, LABELS[emotion]): count}
        assert tallied == Counter((row["painting"], row["emotion"]) for row in rows)
        follow_answers()
        reports = dict(Report.objects.values_list("name", "data"))
        figures = reports[f"study:{self.study.pk}"]
        assert reports["dataset"]["contrastive"]["annotations"] == figures["answers"] == len(rows), "stale figures"
        assert Decimal(figures["cost"]) == sum(self.books.totals().values()), "the ledger differs from the books"

    @invariant()
    def no_anchor_is_over_its_limit(self):
        places = Counter(Assignment.objects.filter(holds_place=True).values_list("anchor", flat=True))
        assert max(places.values(), default=0) <= PER_ANCHOR
        assert places.total() <= (self.study.task_budget or places.total())

    @invariant()
    def the_ledger_equals_the_books_and_nobody_is_paid_twice(self):
        ledger_says = (dict(Visit.objects.values_list("pk", "payment")), pay.totals(self.study))
        books_say = ({each.id: each.payment for each in self.books.sittings}, self.books.totals())
        assert ledger_says == books_say, "the ledger differs from the books"
        assert all(each.times_paid <= 1 for each in (*self.books.sittings, *self.books.extras))


@pytest.fixture
def live_through(make_study, person, prolific, admin, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "OVERLAP", timedelta())  # or it would hide a write that moved no revision
    world = {"make_study": make_study, "person": person, "prolific": prolific, "reviewer": admin.user}
    world |= {"gallery": make_gallery(30, positive=5, negative=2), "folder": tmp_path}

    def run(*, studies, steps):
        how = settings(max_examples=studies, stateful_step_count=steps, phases=[Phase.generate])
        run_state_machine_as_test(lambda: WholeStudy(world), settings=how)

    return run


@pytest.mark.slow
def test_a_few_random_studies(live_through):
    live_through(studies=8, steps=30)


@pytest.mark.long
def test_many_random_studies(live_through):
    live_through(studies=100, steps=60)


FAULTS = {
    "a stale A undoes an exclusion": (review, "_check_unchanged", lambda *seen: None, "export differs"),
    "a returned visit keeps its bonus": (pay, "BONUS_COUNTS", pay.Q(), "ledger differs"),
    "tick all pays what is not owed": (
        ledger,
        "MARKS",
        ledger.MARKS | {"paid": lambda visit: {"payment": "paid"}},
        "ledger differs",
    ),
}


@pytest.mark.long
@pytest.mark.parametrize("fault", FAULTS)
def test_it_catches_a_fault_that_is_put_back(live_through, monkeypatch, fault):
    *where, complaint = FAULTS[fault]
    monkeypatch.setattr(*where)
    with pytest.raises(AssertionError, match=complaint):
        live_through(studies=40, steps=30)
