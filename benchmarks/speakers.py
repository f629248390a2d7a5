"""Each speaker on COCO's held-out photographs, beside its baselines."""

import time
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from benchmarks.coco import load_coco, set_up
from benchmarks.common import print_table
from collector.research.function_words import DANGLING

METRICS = ("BLEU-1", "BLEU-4", "ROUGE-L", "METEOR", "CIDEr")
SPEAKERS = {
    "Nearest neighbour": {"architecture": "nn"},
    "Show-Attend-Tell": {"architecture": "sat"},
    "M², patch grid": {"architecture": "m2"},
    "M², detected objects": {"architecture": "m2", "features": "objects"},
}


def cells(metrics: list[dict[str, Any]]) -> list[str]:
    values = {each["metric"]: f"{each['value']:.2f}" for each in metrics}
    return [values.get(metric, "no Java") for metric in METRICS]


def is_broken(text: str) -> bool:
    pairs = list(pairwise(text.split()))
    return len(set(pairs)) < len(pairs) or text.split()[-1] in DANGLING


def rows() -> Iterator[list[str]]:
    from collector.models import Release
    from collector.releases.freezing import freeze
    from collector.research.speakers import definitions, verdicts
    from collector.research.speakers.captioning import caption
    from collector.research.speakers.evaluation import evaluate, references
    from collector.research.speakers.training import train

    release = Release.objects.first() or freeze()
    for name, settings in SPEAKERS.items():
        speaker, started = definitions.define_speaker(release=release, **settings), time.perf_counter()
        speaker = train(speaker.pk)
        took, (evaluation, _) = time.perf_counter() - started, evaluate(speaker, "test_ref")
        said = caption(speaker, references(speaker, "test_ref")[0].select("painting", "emotion").rows())
        leads = [
            "{value:+.2f} ({low:.2f} to {high:.2f})".format(
                **verdicts.headline(evaluation.baselines[each]["speaker_lead"])
            )
            for each in ("fixed_sentence", "shuffled_pictures")
        ]
        broken = f"{sum(map(is_broken, said))} of {len(said)}"
        yield [name, *cells(evaluation.scores[0]["metrics"]), *leads, broken, f"{took:.0f} s"]
        definitions.delete_speaker(speaker.pk)  # so that the next run trains it again
    for each in ("fixed_sentence", "human"):
        yield [verdicts.BASELINES[each].capitalize(), *cells(evaluation.baselines[each]["metrics"]), *[""] * 4]


def main() -> None:
    load_coco(set_up(__doc__))
    leads = ["CIDEr lead over the fixed sentence", "Over shuffled pictures"]
    print_table(["Speaker", *METRICS, *leads, "Repeating or unfinished", "Training"], rows())


if __name__ == "__main__":
    main()
