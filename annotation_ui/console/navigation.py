"""The sidebar shows each role only the pages that it can open."""

from typing import Any

from django.http import HttpRequest
from django.templatetags.static import static
from django.urls import reverse

from annotation_ui.console.site import ADMIN, RELEASES, REVIEW
from collector.labels.setup import current_setup

SECTIONS = {
    "": [
        ("Balance", "balance", "index", ADMIN),
        ("Studies", "assignment", "studies", ADMIN),
        ("Review", "fact_check", "reviews", REVIEW),
        ("Releases", "inventory_2", "releases", RELEASES),
    ],
    "Collection": [
        ("Paintings", "imagesmode", "paintings", ADMIN),
        ("Pairs", "compare", "pairs", ADMIN),
        ("Teach", "school", "lessons", ADMIN),
        ("Import", "upload", "data", ADMIN),
    ],
    "Research": [
        ("Disagreement", "diversity_2", "analysis disagreement", ADMIN),
        ("Reporting bias", "visibility", "analysis reporting-bias", ADMIN),
        ("Semantic space", "grid_view", "analysis semantic-space", ADMIN),
        ("Speakers", "record_voice_over", "speakers", ADMIN),
    ],
    "Installation": [
        ("Setup", "translate", "setup", ADMIN),
        ("Jobs", "manufacturing", "jobs", ADMIN),
        ("Accounts", "group", "auth_user_changelist", ADMIN),
    ],
}


def _address(name: str, *arguments: str) -> str:
    return reverse(f"admin:{name}", args=arguments)


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    groups, say = [], current_setup().say
    for heading, entries in SECTIONS.items():
        items = [
            {"title": say(title), "icon": icon, "link": _address(*route.split())}
            for title, icon, route, permission in entries
            if request.user.has_perm(permission)
        ]
        if items:
            groups.append({"title": heading, "items": items})
    return groups


def stylesheet(request: HttpRequest) -> str:
    return static("console/console.css")
