from collector.models import lookups  # noqa: F401 (it registers them)
from collector.models.annotations import Annotation, ErasedText, Source, Tally
from collector.models.assignments import Anchor, Assignment
from collector.models.bonuses import Bonus, BonusBatch
from collector.models.installation import Installation, Receipt
from collector.models.jobs import Job, Report, Revision, Runner
from collector.models.labels import Label, Translation
from collector.models.paintings import (
    Alias,
    Detail,
    Embedding,
    FormerName,
    Join,
    Neighbourhood,
    Painting,
    PaintingChange,
)
from collector.models.people import Check, Participant, TextVersion, UpsettingPainting, Visit
from collector.models.recruiting import RecruiterDraft, Recruiting
from collector.models.releases import ApiToken, Release
from collector.models.research import Comparison, Dissent, Evaluation, Speaker
from collector.models.review import CoveredAnswer, Decision, Flag, Shingle
from collector.models.studies import Study
from collector.models.teaching import Example, Lesson, Tag, Tagging

__all__ = [
    "Alias",
    "Anchor",
    "Annotation",
    "ApiToken",
    "Assignment",
    "Bonus",
    "BonusBatch",
    "Check",
    "Comparison",
    "CoveredAnswer",
    "Decision",
    "Detail",
    "Dissent",
    "Embedding",
    "ErasedText",
    "Evaluation",
    "Example",
    "Flag",
    "FormerName",
    "Installation",
    "Job",
    "Join",
    "Label",
    "Lesson",
    "Neighbourhood",
    "Painting",
    "PaintingChange",
    "Participant",
    "Receipt",
    "RecruiterDraft",
    "Recruiting",
    "Release",
    "Report",
    "Revision",
    "Runner",
    "Shingle",
    "Source",
    "Speaker",
    "Study",
    "Tag",
    "Tagging",
    "Tally",
    "TextVersion",
    "Translation",
    "UpsettingPainting",
    "Visit",
]
