"""A one-sided painting beside its neighbours, of which the participant picks one that gives the opposite feeling."""

import random
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from collector.collecting import queries
from collector.collecting.kinds.base import Pool, Question, TaskKind
from collector.collecting.tasks import Drawn, Grid, Task, unpack
from collector.core.errors import InputError
from collector.labels.label_set import LabelSet
from collector.labels.poles import is_biased, scores
from collector.languages.phrasebook import translate as _
from collector.models import Assignment, Label, Study
from collector.similarity.stored import GRID, STORED, load_neighbours

if TYPE_CHECKING:
    import polars as pl


class Contrastive(TaskKind):
    name = "contrastive"
    title = "Contrastive"
    template = "task"
    shows_neighbours = True
    empty_answers = (Assignment.Status.NO_IMAGE, Assignment.Status.NOT_FELT)
    seconds = 60

    def choose_anchors(self, study: Study, pool: Pool) -> pl.DataFrame:
        """The biased paintings that have enough first impressions."""
        import polars as pl

        if not {1, -1} <= set(pool.labels.poles):
            raise InputError("A contrastive study needs a positive label and a negative one. Add them with configure.")
        ids, score = pool.paintings["painting_id"].to_numpy(), scores(pool.first, pool.labels.poles)
        one_sided = is_biased(score[ids]) & (pool.counts.sum(1) >= study.min_first_impressions)
        if not one_sided.any():
            raise _nothing_to_contrast(study, pool.languages)
        by_paper_rule = study.candidates == Study.Candidates.PAPER
        neighbours = load_neighbours(len(pool.first), STORED if by_paper_rule else 1)
        anchors = pool.paintings.filter(one_sided & (neighbours[ids, 0] > 0))
        if anchors.is_empty():
            raise InputError(
                "The biased paintings have no neighbours yet. Let the import of their pictures finish.",
                by_command="Run import_paintings to its end.",
            )
        ids = anchors["painting_id"].to_numpy()
        signs, fixed = np.sign(score[ids]).astype(int), None
        if by_paper_rule:
            ranks = paper_preference(neighbours[ids], signs, score)
            pairs = np.stack([np.take_along_axis(neighbours[ids], ranks, 1), ranks + 1], axis=2).astype("<i4")
            fixed = pl.Series([row[row[:, 0] > 0].tobytes() for row in pairs], dtype=pl.Binary)
        return anchors.with_columns(sign=pl.Series(signs), fixed_candidates=fixed)

    def votes_needed(self, study: Study) -> int:
        return study.min_first_impressions

    def draw_grid(self, study: Study, anchor: Drawn, person: int) -> Grid | None:
        """Up to 24 neighbours, shuffled. The next in line fills any gap, and after them the least chosen."""
        if anchor.fixed_candidates is None:
            ranked = [(pk, rank) for rank, pk in enumerate(unpack(anchor.neighbours or b""), 1)]
        else:
            pairs = unpack(anchor.fixed_candidates)
            ranked = list(zip(pairs[::2], pairs[1::2], strict=True))
        limit = study.most_per_painting or 0  # set when the study opens
        piles_of = (study.pk, anchor.sign) if limit else None
        grid: Grid = []
        full: list[tuple[int, tuple[int, int]]] = []
        seen, asked, spare = set(), 0, 10 if limit else 4
        while asked < len(ranked) and len(grid) < GRID:
            # As many as would fill the grid at the rate so far, and a few more, so that one query mostly suffices.
            part = ranked[asked : asked + (GRID - len(grid)) * (asked + 1) // (len(grid) + 1) + spare]
            offered = queries.offerable([pk for pk, _rank in part], person, piles_of=piles_of)
            asked += len(part)
            for pk, rank in part:
                if pk in offered and offered[pk][0] not in seen:
                    group, answers = offered[pk]
                    seen.add(group)
                    if 0 < limit <= answers:
                        full.append((answers, (pk, rank)))
                    else:
                        grid.append((pk, rank))
        grid = (grid + [candidate for _, candidate in sorted(full, key=itemgetter(0))])[:GRID]
        random.shuffle(grid)
        return grid or None

    def chosen_painting(self, task: Task, choice: str) -> int | None:
        return next((pk for pk in task.candidates if str(pk) == choice), None)

    def offered_labels(self, task: Task, labels: LabelSet) -> list[Label]:
        return [label for label in super().offered_labels(task, labels) if label.pole == -task.sign]

    def instructions(self, study: Study) -> str:
        if study.hide_votes:
            return _(
                "1. Look at the first painting.\n"
                "2. Among the similar paintings, choose the one that most gives **you** the kind of feeling that "
                "is asked for. If none does, choose “No Image Available”. That is a full answer too.\n"
                "3. Name the emotion that you feel for the painting you chose, and say what in it makes you feel so."
            )
        return _(
            "1. Look at the first painting, and at how it made other people feel.\n"
            "2. Among the similar paintings, choose the one that most gives **you** the opposite kind of feeling. "
            "If none does, choose “No Image Available”. That is a full answer too.\n"
            "3. Name the emotion that you feel for the painting you chose, and say what in it makes you feel so."
        )

    def comprehension_question(self, study: Study) -> Question:
        text = _("The first painting made people feel content. Which painting should you choose?")
        if study.hide_votes:
            text = _("You are asked for a negative feeling. Which painting should you choose?")
        choices = [
            ("same", _("The one that makes me feel most content")),
            ("opposite", _("One that gives me a negative feeling, such as sadness or fear")),
            ("best", _("The one that is painted best")),
        ]
        return Question("task", text, choices, ("opposite",))


def _nothing_to_contrast(study: Study, languages: list[str]) -> InputError:
    voters = f" in {', '.join(languages)}" if languages else ""
    advice = "Import annotations, or collect a first round in a first-impression study."
    by_command = "For that, run create_study SLUG --kind first-impression."
    if len(languages) > 1:
        advice = f"Pooled languages can cancel out: try the votes from {languages[0]} alone. {advice}"
        by_command += f" For one language, add --votes-from {languages[0]}."
    needed = f"at least {study.min_first_impressions} first impressions{voters}"
    return InputError(
        f"No painting is biased with {needed}, so there is nothing to contrast. {advice}", by_command=by_command
    )


def paper_preference(neighbours: np.ndarray, signs: np.ndarray, score: np.ndarray) -> np.ndarray:
    """Order each row's columns: the 12 nearest, then the others by how strongly they share the anchor's sign."""
    strength = np.where(neighbours > 0, score[neighbours] * signs[:, None], -np.inf)
    strength[:, : GRID // 2] = np.inf
    return np.argsort(-strength, axis=1, kind="stable")
