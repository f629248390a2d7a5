"""Warns of what would probably cost somebody their pay or their place."""

from collector.collecting.language_notes import language_warnings
from collector.crowd import recruiter_drafts
from collector.crowd.prices import pay_warnings
from collector.crowd.recruiters import UNPUBLISHED, ids_that_came, recruiter_for
from collector.crowd.recruiting import HALTED, LEFT_ALONE, own_ids, wish_of
from collector.models import RecruiterDraft, Recruiting, Study

State = Study.State


def launch_warnings(study: Study) -> list[str]:
    return [] if study.state == State.CLOSED else recruiter_for(study).launch_warnings() + pay_warnings(study)


def study_warnings(study: Study) -> list[str]:
    return recruiting_warnings(study) + launch_warnings(study) + language_warnings(study)


def recruiting_warnings(study: Study) -> list[str]:
    """Say where the study and its recruiter are out of step. No ids are named, since a `read` token sees this."""
    recruiter, name = recruiter_for(study), study.get_recruiter_display()
    row = Recruiting.objects.filter(study=study).first() if recruiter.takes_drafts else None
    if row is None or study.ids_purged_at:
        return []
    draft = RecruiterDraft.objects.filter(study=study).first()
    if study.state in HALTED:
        return _while_halted(study, row, own_ids(study, draft))
    found = []
    is_unpublished = draft and row.states.get(draft.remote_id, UNPUBLISHED) == UNPUBLISHED
    if draft and is_unpublished and (changed := ", ".join(recruiter_drafts.differences(study, draft))):
        found.append(f"Changed since the draft at {name} was made: {changed}. Update it before you publish.")
    if study.state == State.DRAFT and "ACTIVE" in row.states.values():
        found.append(f"{name} is recruiting, but this study is a draft and turns everybody away. Open it.")
    if study.state == State.OPEN and "PAUSED" in row.states.values():
        found.append(f"Recruiting is paused at {name}. Start it again there: Diptych never does.")
    return found


def _while_halted(study: Study, row: Recruiting, controlled: list[str]) -> list[str]:
    name, verb = study.get_recruiter_display(), "stop" if study.state == State.CLOSED else "pause"
    if not recruiter_for(study).can_sync():
        return [
            f"With no API token, Diptych cannot {verb} recruiting at {name}. Make sure that you have done so there."
        ]
    found = []
    if row.error:
        found.append(
            f"Diptych could not {verb} recruiting at {name}, so people may still arrive and be turned away. "
            f"{row.error} It keeps trying, or you can {verb} the study there."
        )
    elif controlled and (row.handled != wish_of(study) or {"ACTIVE", "PUBLISHING"} & set(row.states.values())):
        found.append(f"Diptych is asking {name} to {verb} recruiting.")
    if LEFT_ALONE in row.states.values():
        found.append(
            f"An id in the settings may have been taken from a link, and its {name} study leads elsewhere, so Diptych "
            f"leaves it alone. If it recruits for this study, {verb} it there."
        )
    if any(not {own, parent} & set(controlled) for own, parent, _ in ids_that_came(study)):
        found.append(
            f"People came from a {name} study whose id is not in the settings, so Diptych leaves it alone. "
            f"Add the id, or {verb} the study there."
        )
    return found
