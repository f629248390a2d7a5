"""How often COCO's captions mention what is present: estimated from the captions, against the object labels.

The model's constants were chosen on the photographs at even places in the file. The others are held out.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.coco import load_coco, set_up
from benchmarks.common import print_table
from collector.research.reporting_bias import model, rates
from collector.research.things import mentions, things

OUR_NAMES = {
    "baseball glove": "glove",
    "cell phone": "phone",
    "dining table": "table",
    "orange": "oranges",
    "potted plant": "plant",
    "remote": "remote control",
    "sports ball": "ball",
    "tv": "television",
}
CAPTIONS = 5


def named_by_caption(photos: list[dict[str, Any]]) -> np.ndarray:
    """Return which things each caption names, as photographs by captions by things."""
    names = things()
    named = np.zeros((len(photos) * CAPTIONS, len(names)), bool)
    for row, word in mentions(pl.Series([text for photo in photos for text in photo["captions"]])).iter_rows():
        named[row, names.index(word)] = True
    return named.reshape(len(photos), CAPTIONS, -1)


def named_by_word_map(photos: list[dict[str, Any]], path: Path) -> np.ndarray:
    """Match things to photographs by the word map of Misra et al."""
    names, said = things(), np.zeros((len(photos), len(things())), bool)
    used = [set(re.findall("[a-z]+", " ".join(photo["captions"]).lower())) for photo in photos]
    for name, _, words in (line.partition(":") for line in path.read_text().splitlines()):
        if (ours := OUR_NAMES.get(name.strip(), name.strip())) in names:
            said[:, names.index(ours)] = [bool(each & set(re.findall(r"\w+", words))) for each in used]
    return said


def compared(label: str, found: list[dict[str, Any]], named: np.ndarray, truth: np.ndarray) -> list[Any]:
    """Compare the product's figures, `found`, with the truth. The things are the columns of `named` and `truth`."""
    said, present = named.sum(1), truth.sum(0)
    true_rate, true_share = (truth & (said > 0)).sum(0) / present, (truth * said).sum(0) / present / named.shape[1]
    rate, low, high, size = (
        np.array([each[key] for each in found]) for key in ("by_anyone", "by_anyone_low", "by_anyone_high", "present")
    )
    shown = np.array([each["all"] is not None for each in found])
    share, least, most = (
        np.array([each[key] for each in found])[shown].astype(float) for key in ("all", "all_low", "all_high")
    )
    jackknife = (said > 0).sum(0) / ((said > 0).sum(0) + (said == 1).sum(0) * (1 - 1 / named.shape[1]))
    return [
        label,
        len(found),
        f"{np.corrcoef(share, true_share[shown])[0, 1]:.2f}",
        f"{np.corrcoef(rate, true_rate)[0, 1]:.2f}",
        f"{np.corrcoef(jackknife, true_rate)[0, 1]:.2f}",
        f"{rate @ size / size.sum():.0%} / {true_rate @ present / present.sum():.0%}",
        f"{((least <= true_share[shown]) & (true_share[shown] <= most)).mean():.0%} / "
        f"{((low <= true_rate) & (true_rate <= high)).mean():.0%}",
    ]


def checks(evidence: np.ndarray, named: np.ndarray, truth: np.ndarray) -> Iterator[list[Any]]:
    held, everything = slice(1, None, 2), slice(None)
    terse = named & (np.random.default_rng(1).random(named.shape) < 0.3)
    for label, rows, own, fewest in (
        ("Tuning half", slice(0, None, 2), named, 5),
        ("Held-out half", held, named, 5),
        ("Held-out half, 70% of mentions dropped", held, terse, 5),
        ("Held-out half, three captions", held, named[:, :3], 5),
        ("Held-out half, two captions", held, named[:, :2], 5),
        ("All, classes in ten photographs", everything, named, 10),
    ):
        said = own[rows].sum(1)
        fitted_on = np.flatnonzero(said.any(0))
        answers = np.full(len(said), own.shape[1])
        fitted = model.fit(evidence[rows][:, fitted_on], said[:, fitted_on], answers)
        shares = rates.by_answer(fitted, said[:, fitted_on], answers)
        judged = np.flatnonzero(truth[rows].sum(0)[fitted_on] >= fewest)
        found = [rates.of_thing(fitted, said[:, fitted_on], n, shares[n]) for n in judged]
        yield compared(label, found, own[rows][:, :, fitted_on[judged]], truth[rows][:, fitted_on[judged]])
        if label == "Held-out half":
            likely = ((fitted.presence > 0.5) & (said[:, fitted_on] == 0))[:, judged]
            right = truth[rows][:, fitted_on[judged]][likely].mean()
    print(f"\nOf {likely.sum()} held-out cases that are unsaid and probably present, {right:.0%} are present.")


def main() -> None:
    coco = set_up(__doc__)
    from collector.research.reporting_bias.analysis import analyse
    from collector.research.reporting_bias.evidence import evidence_for

    by_id, names = load_coco(coco), things()
    photos, evidence = list(by_id.values()), evidence_for(list(by_id), names)
    labelled = [{OUR_NAMES.get(name, name) for name in photo["objects"]} for photo in photos]
    truth, named = np.array([[name in own for name in names] for own in labelled]), named_by_caption(photos)
    classes = truth.any(0)
    word_map = named_by_word_map(photos, coco / "class_words.txt")
    for label, said in (("Our words", named.any(1)), ("The word map", word_map)):
        matches = truth[:, classes][said[:, classes]]
        print(f"{label}: {matches.size} matches, of which {matches.mean():.0%} are in the object labels.")

    listed = [each for each in analyse()["words"] if classes[names.index(each["word"])]]
    columns = [names.index(each["word"]) for each in listed]
    whole = compared("All, as the analysis lists them", listed, named[:, :, columns], truth[:, columns])
    rows = [*checks(evidence, named, truth), whole]
    header = ["Photographs", "Classes", "r per answer", "r by anyone", "r of a jackknife"]
    header += ["Overall, estimated / true", "Truth in the interval, per answer / by anyone"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
