"""Prolific as a recruiter. The calls to its API are in `prolific` and `prolific_studies`."""

import logging
from collections.abc import Mapping, Sequence
from decimal import Decimal
from urllib.parse import quote, urlsplit

from django.conf import settings

from collector.crowd.recruiters import prolific, prolific_studies
from collector.crowd.recruiters.base import Recruiter, RecruiterError, Submission
from collector.crowd.recruiters.entries import Entry, Reason, TurnedAway, id_in
from collector.crowd.recruiters.offers import Offer, RemoteStudy
from collector.crowd.recruiters.study_ids import admits

log = logging.getLogger("diptych.recruiters")

PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
COMPLETION_URL = "https://app.prolific.com/submissions/complete?cc={code}"


class ProlificRecruiter(Recruiter):
    has_submissions = True
    hourly_pay = {"GBP": (Decimal(6), Decimal(9)), "USD": (Decimal(8), Decimal(12))}
    usual_fee_percent = 33.3  # for academic and non-profit accounts, before VAT
    takes_drafts = True

    def link_parameters(self) -> Sequence[str]:
        return PARAMETERS

    def read_link(self, parameters: Mapping[str, str]) -> Entry:
        return Entry(
            person=id_in(parameters, "PROLIFIC_PID"),
            sitting=id_in(parameters, "SESSION_ID"),
            recruiter_study=id_in(parameters, "STUDY_ID"),
        )

    def verify_link(self, entry: Entry, parameters: Mapping[str, str], host: str, *, resuming: bool) -> None:
        if not self.study.signed_links:
            return
        try:
            # A token lasts two minutes, but the link must resume a visit for much longer.
            claims = prolific.signed_claims(parameters.get("prolific_token", ""), may_be_expired=resuming) or {}
        except RecruiterError as error:
            log.warning("%s", error)
            raise TurnedAway(Reason.TRY_LATER) from None
        signed, audience = claims.get("prolific") or {}, claims.get("aud", "")
        address = urlsplit(audience[0] if isinstance(audience, list) else audience)
        if not (
            claims.get("sub") == entry.sitting
            and address.netloc.lower() == host.lower()
            and self.study.token in address.path
            and [signed.get(name) for name in PARAMETERS] == [entry.person, entry.recruiter_study, entry.sitting]
            and self.study.workspace_id in ("", signed.get("workspace_id"))
        ):
            raise TurnedAway(Reason.UNVERIFIED)

    def confirm(self, entry: Entry) -> None:
        if entry.trial:
            return
        if not prolific.REAL_ID.fullmatch(entry.sitting):
            entry.trial = True
        elif self.can_sync():
            self._check_submission(entry)

    def _check_submission(self, entry: Entry) -> None:
        try:
            remote = prolific.submission(entry.sitting, hurried=True)
        except RecruiterError as error:
            if error.status == 400:
                raise TurnedAway(Reason.UNVERIFIED) from None
            log.warning("A participant's link could not be checked. %s", error)
            self._admit_unchecked(entry)
            return
        if remote is None:
            entry.trial = not entry.remote_state
        elif entry.recruiter_study not in (remote.study, remote.parent_study):
            raise TurnedAway(Reason.FOREIGN_STUDY)
        elif remote.participant != entry.person:
            raise TurnedAway(Reason.UNVERIFIED)
        elif remote.state in prolific.ENDED:
            raise TurnedAway(Reason.ENDED)
        else:
            entry.remote_state = remote.state
            entry.recruiter_study = remote.study
            entry.parent_study = remote.parent_study

    def _admit_unchecked(self, entry: Entry) -> None:
        """Admit by study id alone, so that an outage costs nobody their place. The next sync shows who was real."""
        if admits(self.study, entry.recruiter_study, entry.parent_study):
            return
        earlier = self.study.visits.filter(recruiter_study_id=entry.recruiter_study).exclude(recruiter_parent_id="")
        entry.parent_study = earlier.values_list("recruiter_parent_id", flat=True).first() or ""
        if not entry.parent_study:  # it may be a child study that nobody has come from yet
            raise TurnedAway(Reason.TRY_LATER)

    def link_query(self) -> str:
        return "&".join(name + "={{%" + name + "%}}" for name in PARAMETERS)

    def return_template(self, code: str) -> str:
        return COMPLETION_URL

    def launch_warnings(self) -> list[str]:
        warnings = super().launch_warnings()
        if not self.study.pay:
            warnings.append(
                "The pay is 0, so the ledger will show nothing owed. Enter the reward that Prolific is to pay."
            )
        if self.study.currency not in self.hourly_pay:
            warnings.append(
                f"Prolific does not pay in {self.study.currency}. Read the amounts here in your study's currency there."
            )
        if not self.can_sync():
            warnings.append(
                "With no DIPTYCH_PROLIFIC_TOKEN, submissions are not checked, synced or approved from here."
            )
        return warnings

    @classmethod
    def can_sync(cls) -> bool:
        return bool(settings.PROLIFIC_TOKEN)

    def submissions(self, recruiter_study: str) -> dict[str, Submission]:
        return prolific.submissions(recruiter_study)

    def submission(self, submission_id: str) -> Submission | None:
        return prolific.submission(submission_id)

    def approve(self, submission_id: str) -> str:
        return prolific.approve(submission_id)

    def total_cost(self, offer: Offer) -> Decimal:
        return prolific_studies.total_cost(offer)

    def create_draft(self, offer: Offer) -> str:
        return prolific_studies.create(offer)

    def update_draft(self, recruiter_study: str, offer: Offer, before: Offer | None) -> None:
        prolific_studies.update(recruiter_study, offer, before)

    def find_draft(self, key: str) -> str | None:
        return prolific_studies.find(key)

    def remote_study(self, recruiter_study: str) -> RemoteStudy | None:
        return prolific_studies.fetch(recruiter_study)

    def halt(self, recruiter_study: str, state: str, *, for_good: bool) -> str:
        return prolific_studies.halt(recruiter_study, state, for_good=for_good)

    def study_page(self, recruiter_study: str) -> str:
        return prolific_studies.PAGE.format(id=quote(recruiter_study, safe=""))
