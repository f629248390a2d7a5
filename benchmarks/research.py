"""The time of the research tools' commands and pages on generated data. Patch features are cached first."""

import time
from statistics import median
from typing import Any

from benchmarks.common import DIPTYCH, measure, tabulate
from tests.support.site import Site
from tests.support.tabs import Admin

# Generated explanations name nothing, and their pictures show nothing, so each gets a thing, and none is left out.
NAME_THINGS = """
from django.db.models import F, Value
from django.db.models.functions import Concat, Mod
from collector.models import Annotation
from collector.research.things import things
for number, thing in enumerate(things()[:120]):
    own = Annotation.objects.alias(turn=Mod(F("pk") * 7, 120)).filter(turn=number)
    own.update(utterance=Concat("utterance", Value(f" {thing}")))
"""
REPORTING_BIAS = """
from django.core.management import call_command
from collector.research.reporting_bias import analysis
analysis.LEAST_SEPARATION = 0
call_command("analyse", "reporting-bias", "--sample", "{sample}")
"""
LESSON = """
from collector.models import Lesson, Painting
from collector.research.teaching import lessons
lesson = Lesson.objects.create(name="{size} in {categories}")
ids = Painting.objects.order_by("?").values_list("pk", "art_style")[:{size}]
lessons.set_examples(lesson, {{pk: str(int(style[6:]) % {categories}) for pk, style in ids}}, {{}})
print(lesson.pk)
"""


def middle(site: Site, *arguments: Any) -> Any:
    return sorted(measure([*DIPTYCH, *arguments], site.environment) for _ in range(3))[1]


def time_commands(site: Site) -> dict[str, Any]:
    site.python(NAME_THINGS)
    site.run("release")
    site.run("speaker", "train", "nearest", "--model", "nn")
    site.python(REPORTING_BIAS.format(sample=3000))
    return {
        "`analyse reporting-bias`": middle(site, "shell", "-c", REPORTING_BIAS.format(sample=3000)),
        "The same, on every painting": middle(site, "shell", "-c", REPORTING_BIAS.format(sample=100_000)),
        "`speaker evaluate`, nearest neighbour, with baselines": middle(site, "speaker", "evaluate", "nearest"),
    }


def time_teaching(site: Site) -> dict[str, Any]:
    """Time Teach, from pressing the button to the page that has the result."""
    sizes = {"68 examples": (68, 2), "700 examples in 27 categories": (700, 27)}
    lessons = {
        name: site.python(LESSON.format(size=size, categories=kinds)).strip() for name, (size, kinds) in sizes.items()
    }
    site.serve()
    admin, times = Admin(site, "timer"), {}
    for name, button in [*((name, "Train") for name in sizes), ("68 examples", "Make it a tag")]:
        address, samples = f"/console/teach/{lessons[name]}/", []
        for run in range(4):
            send = admin.form(address, "Update its tag" if run and button != "Train" else button)
            started, page = time.perf_counter(), send()
            while "data-busy" in page.text:
                time.sleep(0.05)
                page = admin.client.get(page.url)
            samples.append(time.perf_counter() - started)
        times[f"Teach: {button}, {name}"] = f"{median(samples[1:]):.2f} s"
    return times


if __name__ == "__main__":
    tabulate(__doc__, "Work", lambda site: time_teaching(site) | time_commands(site))
