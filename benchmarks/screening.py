"""Measures the detection and false alarms of screening, with COCO's human captions as the honest writers.

The photographs go in as paintings. Only the texts are real: times, positions and every cheat are simulated.
"""

import argparse
import json
import random
import shutil
import string
from collections import Counter, defaultdict
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.common import print_table, use_installation

TASKS = 10
CHEATS = ("copier", "template", "speeder", "one position", "finds none", "paster", "unrelated", "gibberish", "repeater")
TEMPLATES = (
    "The {} in this picture gives me a strong feeling",
    "I feel this way because of the {} that I can see",
    "Looking at the {} makes me quite emotional",
    "What moves me most here is the {}",
)


class Writers:
    def __init__(self, captions: dict[int, list[str]], elsewhere: list[str], rng: random.Random) -> None:
        self.captions, self.elsewhere, self.rng, self.written = captions, elsewhere, rng, [""]
        self.unused = {pk: rng.sample(texts, len(texts)) for pk, texts in captions.items()}

    def answer(self, kind: str, grid: list[int], habit: int) -> tuple[dict[str, str], float, int]:
        """Return the form's fields, the seconds taken and the quarters pasted. A cheater cheats in 80% of tasks."""
        rng, honest = self.rng, kind == "honest"
        kind = kind if rng.random() < 0.8 else "honest"
        usable = [pk for pk in grid if self.unused[pk] or not honest]
        if not usable or kind == "finds none" or (kind == "honest" and rng.random() < 0.03):
            return {"choice": "none"}, rng.lognormvariate(2.7, 0.5), 0
        # People favour the start of a grid.
        choice = rng.choices(usable, [1 / (6 + grid.index(pk)) for pk in usable])[0]
        if kind == "one position":
            choice = grid[habit % len(grid)]
        if honest:
            text = self.unused[choice].pop()
            self.written.append(text)
        else:
            # A cheater's own writing must not be a near-copy by accident: two captions' words, mixed.
            mixed = " ".join(rng.sample(self.captions[choice], 2)).split()
            text = " ".join(rng.sample(mixed, min(12, len(mixed))))
        if kind == "copier":
            words = rng.choice(self.written[1:]).split()
            text = " ".join([*words[:-1], rng.choice([words[-1], "here", "today"])])
        elif kind == "template":
            text = TEMPLATES[habit % len(TEMPLATES)].format(max(text.split(), key=len))
        elif kind == "unrelated":
            text = self.elsewhere.pop()
        elif kind == "gibberish":
            text = " ".join("".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 8))) for _ in range(6))
        elif kind == "repeater":
            text = "It is a very moving scene to look at"
        seconds = rng.lognormvariate(2.5, 0.6) + len(text) / rng.lognormvariate(1.3, 0.35)
        seconds = rng.uniform(2, 7) if kind == "speeder" else seconds
        return {"choice": str(choice), "utterance": text}, seconds, 4 if kind == "paster" else 0


def take_part(study: Any, kind: str, writers: Writers) -> tuple[int, int]:
    """Simulate one visit. Returns the participant, and how many of their texts were refused."""
    from collector.collecting import answers, leases
    from collector.crowd import admission, recruiters, visits
    from collector.labels.setup import current_labels

    visit = admission.begin_visit(study, recruiters.anonymous_entry(), language="en")
    visits.finish_tutorial(visit)
    habit, refused = writers.rng.randrange(24), 0
    for _ in range(2 * TASKS):
        if visit.tasks_done == TASKS:
            break
        task: Any = leases.current_task(visit)
        fields, seconds, pasted = writers.answer(kind, task.candidates, habit)
        try:
            typed = {"utterance": "", "emotion": "fear" if task.sign > 0 else "awe"} | fields
            answer = answers.check_answer(study, task, visit.participant_id, current_labels(), **typed)
        except answers.InvalidAnswer:
            refused += 1
            continue
        task.leased_at -= timedelta(seconds=seconds)
        visits.submit(visit, task, answer, pasted=pasted)
    return visit.participant_id, refused


def measure(data: Path, scratch: Path, half: int, seeds: int) -> None:
    from django.db import transaction

    from collector.annotations.importing import import_annotations
    from collector.collecting.studies import create_study
    from collector.crowd.flags.relevance import score_relevance
    from collector.crowd.flags.screening import screen
    from collector.imports.paintings import import_paintings
    from collector.models import Flag, Painting

    photos = [json.loads(line) for line in (data / "coco/images.jsonl").read_text().splitlines()][half::2]
    (scratch / "coco").mkdir()
    names = {f"{photo['image_id']:012}": photo["captions"] for photo in photos}
    for name in names:
        shutil.copy(data / f"coco/images/{name}.jpg", scratch / "coco")
    votes = scratch / "votes.csv"
    votes.write_text("art_style,painting,emotion,utterance\n" + "".join(f"coco,{name},awe,\n" * 5 for name in names))
    import_paintings(scratch / "coco")
    import_annotations([votes])
    captions = {pk: names[name] for pk, name in Painting.objects.values_list("pk", "name")}
    remarks = [line.split("\t")[0] for line in (data / "goemotions/test.tsv").read_text().splitlines()]

    people: Counter[str] = Counter()
    flagged: Counter[str] = Counter()
    stopped: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    kinds: dict[str, Counter[str]] = defaultdict(Counter)
    for seed in range(100, 100 + seeds):
        rng = random.Random(seed)
        random.seed(seed)
        writers = Writers(captions, rng.sample([text for text in remarks if len(text.split()) > 5], 500), rng)
        with transaction.atomic():
            study = create_study(slug="screening", per_anchor=20, order="paper", tasks_per_visit=TASKS)
            crowd = ["honest"] * 60 + list(CHEATS) * 3
            results = [(kind, *take_part(study, kind, writers)) for kind in crowd]
            while score_relevance() + screen():
                pass
            for kind, participant, refused in results:
                raised = set(Flag.objects.filter(assignment__participant=participant).values_list("kind", flat=True))
                people[kind] += 1
                flagged[kind] += bool(raised)
                stopped[kind] += bool(refused)
                caught[kind] += bool(raised or refused)
                kinds[kind].update(raised)
            transaction.set_rollback(True)
    print_table(
        ["Writer", "People", "Flagged", "Had a text refused", "Either", "Flags raised"],
        (
            [
                kind,
                count,
                *(f"{each[kind] / count:.1%}" for each in (flagged, stopped, caught)),
                dict(kinds[kind].most_common(3)),
            ]
            for kind, count in people.items()
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="Holds coco/ and goemotions/.")
    parser.add_argument(
        "--tuning", action="store_true", help="Use the half of the photographs that thresholds were set on."
    )
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        use_installation(Path(scratch, "home"))
        measure(options.data, Path(scratch), 0 if options.tuning else 1, options.seeds)


if __name__ == "__main__":
    main()
