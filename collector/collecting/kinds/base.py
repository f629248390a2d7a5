"""What a task kind must supply. As it stands, a kind shows one painting and offers every label."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from collector.collecting import queries
from collector.collecting.tasks import Drawn, Grid, Task
from collector.labels.label_set import LabelSet
from collector.languages.phrasebook import translate as _
from collector.models import Label, Study

if TYPE_CHECKING:
    import polars as pl


@dataclass
class Pool:
    """The paintings that pass a study's filters, and their votes."""

    paintings: pl.DataFrame  # shuffled: painting_id, hidden, and group, which duplicates share
    first: np.ndarray  # first impressions in the study's languages, by painting id and label number
    labels: LabelSet
    languages: list[str]  # of those votes

    @property
    def counts(self) -> np.ndarray:
        """The first impressions of `paintings`, row for row."""
        return self.first[self.paintings["painting_id"].to_numpy()]


@dataclass
class Question:
    """A check, with the values of its right answers."""

    name: str
    text: str
    choices: list[tuple[str, str]]
    right: tuple[str, ...]


class TaskKind:
    name: str  # in commands, files and the database
    title: str  # in the console
    can_be_chosen = True  # false for a kind that only Diptych itself opens
    template = "impression"  # in annotation_ui/jinja2/participant
    # If true, people choose among the anchor's neighbours, and their answers are stored as contrastive.
    shows_neighbours = False
    empty_answers: tuple[str, ...] = ()  # the statuses of full answers that add no annotation
    seconds = 40  # a guess of one task's time, for the plan

    def choose_anchors(self, study: Study, pool: Pool) -> pl.DataFrame:
        """Return the rows of `pool.paintings` to ask about, in the order in which to hand them out.

        A kind may add the columns `sign` and `fixed_candidates`. Raise InputError if the study cannot open.
        """
        raise NotImplementedError

    def votes_needed(self, study: Study) -> int:
        """How many first impressions of one painting a language must have for the study to go by its votes."""
        return 1

    def draw_grid(self, study: Study, anchor: Drawn, person: int) -> Grid | None:
        """Return the candidates to show beside the anchor, or None if this person cannot be given the task."""
        return [] if queries.offerable([anchor.painting_id], person) else None

    def chosen_painting(self, task: Task, choice: str) -> int | None:
        """The painting that an answer is about, given the form's `choice`, or None if that was not on offer."""
        return task.painting_id

    def offered_labels(self, task: Task, labels: LabelSet) -> list[Label]:
        """The labels that the page offers.

        A label that was added after the study opened is left out, so that its question stays the same.
        """
        return [label for label in labels if label.number < len(task.votes)]

    def instructions(self, study: Study) -> str:
        """The built-in instructions, in Markdown."""
        return _(
            "1. Look at the painting for a moment.\n"
            "2. Choose the emotion closest to what **you** feel. There is no right answer.\n"
            "3. Say what in the painting makes you feel so."
        )

    def comprehension_question(self, study: Study) -> Question:
        choices = [
            ("artist", _("The one that the artist intended")),
            ("mine", _("The one closest to what I feel")),
            ("others", _("The one that most people would choose")),
        ]
        return Question("task", _("Which emotion should you choose for a painting?"), choices, ("mine",))

    def figures(self, study: Study, picks: pl.DataFrame, labels: LabelSet) -> dict[str, Any]:
        """Figures to add to the study's report. `picks` has the `choice` and `emotion` of each of its answers."""
        return {}
