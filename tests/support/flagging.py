"""Answers with flags, for tests of review."""

from collector.models import Assignment, Flag


def take_part(someone, study):
    """Answers every task, and keeps their pages as `tasks`."""
    someone.join(study.link)
    someone.tasks = []
    while someone.page.is_task:
        someone.tasks.append(someone.page)
        someone.answer()
    return someone


def replace(someone, number):
    """Goes back to an earlier task, and replaces its answer."""
    someone.answer(someone.tasks[number])
    someone.press("Replace it with this one")


def flag(*answers, kind="pasted"):
    Flag.objects.bulk_create(Flag(assignment=answer, kind=kind, evidence="Made up.") for answer in answers)


def excluded():
    """The excluded answers, after checking that they, and no others, are out of the dataset."""
    found = list(Assignment.objects.filter(review="excluded").order_by("pk"))
    assert found == list(Assignment.objects.filter(dropped=True).order_by("pk"))
    return found
