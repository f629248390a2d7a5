"""Pages that follow the statistics job."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest, JsonResponse
from django.utils import timezone

from annotation_ui.console.site import ADMIN, needs
from collector.balance import freshness
from collector.core import jobs


def state(computed: datetime | None) -> dict[str, Any]:
    if computed is None:
        return {"version": "", "text": "The first figures are being computed."}
    age = max(0, round((timezone.now() - computed).total_seconds()))
    ago = f"{age} s" if age < 120 else f"{age // 60} min" if age < 7200 else f"{age // 3600} h"
    behind = freshness.figures_are_behind()
    return {
        "version": computed.isoformat(),
        "text": f"Computed {ago} ago; newer data is being counted." if behind else f"Up to date. Computed {ago} ago.",
    }


@needs(ADMIN)
def poll(request: HttpRequest) -> JsonResponse:
    return JsonResponse(state(freshness.computed_at()) | {"silent": bool(jobs.silent_lanes())})
