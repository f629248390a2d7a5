"""Teach, on the data in DIPTYCH_HOME: accuracy on four styles, or the time from Train to predictions."""

import argparse
import os
import time
from statistics import median

import numpy as np

from benchmarks.common import print_table, use_installation
from tests.support.browser import launch, sign_in
from tests.support.site import Site

TEXTS = ("a rhubarb sort of picture", "this one is all marzipan", "quite zeppelin to my eye", "pure xylophone")


def accuracy(seeds: int) -> None:
    """Choose ten examples of each of the four largest styles. The texts hold words that no speaker has seen."""
    from django.db.models import Count

    from collector.models import Lesson, Painting
    from collector.research.teaching import categories, lessons, predictions, texts

    largest = Painting.objects.values_list("art_style", flat=True).annotate(size=Count("pk")).order_by("-size")[:4]
    styles = {
        text: list(Painting.objects.filter(art_style=style).values_list("pk", flat=True))
        for text, style in zip(TEXTS, list(largest), strict=True)
    }
    results: dict[str, list[tuple[float, float]]] = {}
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        examples = {int(pk): text for text, ids in styles.items() for pk in rng.choice(ids, 10, replace=False)}
        for mode, train in (("category", categories.train_categories), ("text", texts.train_texts)):
            lesson = Lesson.objects.create(name="benchmark", mode=mode, reach=lessons.FIRST_REACH)
            lessons.set_examples(lesson, examples, {})
            train(lesson_id=lesson.pk)
            lesson.refresh_from_db()
            said = {pk: lesson.outcome["texts"][text] for pk, text, _ in predictions.unpack(lesson).tolist()}
            right = np.mean(
                [
                    np.mean([said[pk] == text for pk in ids if pk in said and pk not in examples])
                    for text, ids in styles.items()
                ]
            )
            name = mode if mode == "category" else "text, tuned" if "speaker" in lesson.outcome else "text, retrieved"
            outcome = lesson.outcome
            expected = outcome["held_out"] if mode == "text" else 1 - sum(outcome["wrong"].values()) / len(said)
            results.setdefault(name, []).append((float(right), expected))
            lesson.delete()
    print_table(
        ["Mode", "Unseen paintings, mean over styles (range over seeds)", "The page's own figure"],
        (
            [
                name,
                f"{each[:, 0].mean():.0%} ({each[:, 0].min():.0%}–{each[:, 0].max():.0%})",
                f"{each[:, 1].mean():.0%}",
            ]
            for name, found in results.items()
            for each in [np.array(found)]
        ),
    )


def speed(rounds: int) -> None:
    from django.conf import settings
    from playwright.sync_api import sync_playwright

    from collector.models import Job, Lesson, Painting
    from collector.research.teaching import lessons
    from tests.support.services import wait_until

    site, rows = Site(settings.HOME / "benchmark", DIPTYCH_HOME=str(settings.HOME)), []
    ids = list(Painting.objects.exclude(digest="").values_list("pk", flat=True))
    site.serve()
    try:
        with sync_playwright() as playwright:
            page = launch(playwright).new_page()
            sign_in(page, site, "benchmark")
            for mode in Lesson.Mode.values:
                seconds = []
                for _ in range(rounds):
                    lesson = Lesson.objects.create(name=f"benchmark {time.time()}", mode=mode)
                    page.goto(f"{site.url}/console/teach/{lesson.pk}/")
                    # Opening the page warms the workers, which a person's typing leaves time for.
                    wait_until(lambda: not Job.objects.filter(state__in=["queued", "running"]).exists(), 600)
                    chosen = np.random.default_rng().choice(ids, 30, replace=False).tolist()
                    lessons.set_examples(lesson, {pk: TEXTS[n % 4] for n, pk in enumerate(chosen)}, {})
                    started = time.perf_counter()
                    page.click("button[value=train]")
                    page.wait_for_function("document.querySelectorAll('.guess').length === 24", polling=20)
                    seconds.append(time.perf_counter() - started)
                    lesson.delete()
                rows.append([mode, f"{len(ids):,}", f"{median(seconds):.1f} s", f"{max(seconds):.1f} s"])
    finally:
        site.close()
    print_table(["Mode", "Paintings", "Median", "Slowest"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["accuracy", "speed"])
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright runs an event loop in this thread
    use_installation()
    (accuracy if options.what == "accuracy" else speed)(options.runs)


if __name__ == "__main__":
    main()
