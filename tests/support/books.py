"""Who is owed what, and which answers count, by the rules in the docs. It shares no code with the product."""

from dataclasses import dataclass, field
from decimal import Decimal


@dataclass(eq=False)
class Sitting:
    id: int
    person: str
    submission: str
    trial: bool
    state: str  # at Prolific, as of the last sync
    finished: bool = False
    withdrawn: bool = False
    under_way_at_close: bool = False
    kept: bool = False
    marked_owed: bool = False
    waived: bool = False
    approval_wanted: bool = False
    approval_failed: bool = False
    times_paid: int = 0
    texts: dict = field(default_factory=dict)  # by the answer's id

    @property
    def held_out(self):
        return self.trial or (self.state == "RETURNED" and not self.kept)

    @property
    def working(self):
        return not (self.finished or self.withdrawn)

    @property
    def earned(self):
        return (self.finished or (self.under_way_at_close and self.state != "TIMED-OUT")) and not self.held_out

    @property
    def payment(self):
        if self.times_paid:
            return "paid"
        if self.waived:
            return "waived"
        return "owed" if self.earned or self.marked_owed else "not-due"

    @property
    def is_due(self):
        return self.payment in ("owed", "paid")


@dataclass(eq=False)
class Extra:
    sitting: Sitting
    amount: Decimal
    batch: int | None = None
    times_paid: int = 0


@dataclass(eq=False)
class Verdict:
    id: int
    person: str
    answer: int | None  # nothing for the whole person
    excludes: bool


@dataclass
class Books:
    pay: Decimal
    sittings: list = field(default_factory=list)
    extras: list = field(default_factory=list)
    verdicts: list = field(default_factory=list)

    def verdicts_on(self, person, answer):
        return [each for each in self.verdicts if each.person == person and each.answer in (answer, None)]

    def is_excluded(self, person, answer):
        """The last verdict counts, except that accepting a person leaves an answer that was excluded by itself."""
        verdicts = self.verdicts_on(person, answer)
        own = [each for each in verdicts if each.answer]
        return any(each.excludes for each in verdicts[-1:] + own[-1:])

    def dataset(self):
        return sorted(
            text
            for sitting in self.sittings
            for answer, text in sitting.texts.items()
            if not (sitting.held_out or self.is_excluded(sitting.person, answer))
        )

    def totals(self):
        payments = [sitting.payment for sitting in self.sittings]
        return {
            "owed": self.pay * payments.count("owed"),
            "paid": self.pay * payments.count("paid"),
            "bonus_owed": sum(each.amount for each in self.extras if each.sitting.is_due and not each.times_paid),
            "bonus_paid": sum(each.amount for each in self.extras if each.times_paid),
        }

    def change(self, sitting, **changes):
        was_held_out = sitting.held_out
        vars(sitting).update(changes)
        if sitting.held_out and not was_held_out:
            sitting.marked_owed = False
        if sitting.payment != "owed":
            sitting.approval_wanted = sitting.approval_failed = False
