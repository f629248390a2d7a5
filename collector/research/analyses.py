"""The analyses by name. Each is imported when it is run, so that only some processes load torch."""

from typing import Any

from django.utils.module_loading import import_string

ANALYSES = {
    "disagreement": "collector.research.disagreement.analysis.analyse",
    "reporting-bias": "collector.research.reporting_bias.analysis.analyse",
    "semantic-space": "collector.research.semantics.analysis.analyse",
}


def run_analysis(*, name: str, **options: Any) -> None:
    import_string(ANALYSES[name])(**options)
