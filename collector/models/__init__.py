from collector.models.annotations import Annotation, Source, Tally
from collector.models.assignments import Anchor, Assignment
from collector.models.installation import Installation
from collector.models.jobs import Job, Report, Runner
from collector.models.paintings import Embedding, Neighbourhood, Painting
from collector.models.people import Check, Participant, Visit, Wording
from collector.models.review import BonusBatch, Decision, Flag, Shingle
from collector.models.studies import Study

__all__ = [
    "Anchor",
    "Annotation",
    "Assignment",
    "BonusBatch",
    "Check",
    "Decision",
    "Embedding",
    "Flag",
    "Installation",
    "Job",
    "Neighbourhood",
    "Painting",
    "Participant",
    "Report",
    "Runner",
    "Shingle",
    "Source",
    "Study",
    "Tally",
    "Visit",
    "Wording",
]
