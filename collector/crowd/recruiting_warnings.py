"""Says where a study and its recruiter are out of step. No ids are named, since a `read` token sees this."""

from collections.abc import Iterator

from collector.crowd import recruiter_drafts
from collector.crowd.recruiters import UNPUBLISHED, ids_that_came, recruiter_for
from collector.crowd.recruiting import HALTED, LEFT_ALONE, NOT_FOUND, own_ids, wish_of
from collector.models import RecruiterDraft, Recruiting, Study

State = Study.State
# By the study's state here, and then by its state there.
OUT_OF_STEP: dict[str, dict[str, str]] = {
    State.DRAFT: {"ACTIVE": "{name} is recruiting, but this study is a draft and turns everybody away. Open it."},
    State.OPEN: {
        "PAUSED": "Recruiting is paused at {name}. Start it again there: Diptych never does.",
        "COMPLETED": "Recruiting has ended at {name}. For more people, raise the places there.",
    },
    State.PAUSED: {"SCHEDULED": "{name} is to publish this study later. Reopen it by then, or cancel that there."},
}


def recruiting_warnings(study: Study) -> list[str]:
    row = Recruiting.objects.filter(study=study).first() if recruiter_for(study).takes_drafts else None
    if row is None:
        return []
    draft, name = RecruiterDraft.objects.filter(study=study).first(), study.get_recruiter_display()
    found = list(_while_halted(study, row, own_ids(study, draft)) if study.state in HALTED else [])
    if not recruiter_for(study).can_sync():  # so the states there are not known
        return found
    states = set(row.states.values())
    if "ACTIVE" in states:  # a duplicate has taken over from one that ended
        states.discard("COMPLETED")
    found += [text.format(name=name) for state, text in OUT_OF_STEP.get(study.state, {}).items() if state in states]
    if LEFT_ALONE in states:
        found.append(f"An id in the settings is of a {name} study that leads elsewhere, so Diptych leaves it alone.")
    return found if study.state == State.CLOSED else found + list(_mismatches(study, row, draft))


def _mismatches(study: Study, row: Recruiting, draft: RecruiterDraft | None) -> Iterator[str]:
    name = study.get_recruiter_display()
    state = draft and row.states.get(draft.remote_id, UNPUBLISHED)
    if state == NOT_FOUND:
        yield f"The draft is no longer at {name}, or the API token cannot see it."
    elif draft and state == UNPUBLISHED and (changed := ", ".join(recruiter_drafts.differences(study, draft))):
        yield f"Changed since the draft at {name} was made: {changed}. Update it before you publish."
    live = [terms for remote_id, terms in row.terms.items() if row.states[remote_id] in Recruiting.LIVE]
    for reward in sorted({terms["reward"] for terms in live} - {"", f"{study.pay:.2f}"}):
        yield f"{name} pays {reward} for a visit, but the pay here is {study.pay}. Make them match."
    if any(terms["codes"] and study.completion_code not in terms["codes"] for terms in live):
        yield f"{name} does not know this study's completion code. Make them match."


def _while_halted(study: Study, row: Recruiting, controlled: list[str]) -> Iterator[str]:
    name, verb = study.get_recruiter_display(), "stop" if study.state == State.CLOSED else "pause"
    if not recruiter_for(study).can_sync():
        if not study.ids_purged_at:
            yield f"With no API token, Diptych cannot {verb} recruiting at {name}. Make sure that you have done so."
        return
    is_handled = row.handled == wish_of(study)
    if row.error and is_handled:
        yield (
            f"Diptych could not {verb} recruiting at {name}, so people may still arrive and be turned away. "
            f"{row.error} It keeps trying, or you can {verb} the study there."
        )
    elif controlled and (not is_handled or {"ACTIVE", "PUBLISHING"} & set(row.states.values())):
        yield f"Diptych is asking {name} to {verb} recruiting."
    came = [] if study.ids_purged_at else ids_that_came(study)
    if any(not {own, parent} & set(controlled) for own, parent, _ in came):
        yield (
            f"People came from a {name} study whose id is not in the settings, so Diptych leaves it alone. "
            f"Add the id, or {verb} the study there."
        )
