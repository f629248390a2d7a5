"""The sidebar shows each role only the pages that it can open."""

from typing import Any

from django.http import HttpRequest
from django.templatetags.static import static
from django.urls import reverse

from annotation_ui.console.site import ADMIN, RELEASES, REVIEW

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
        ("Import", "upload", "data", ADMIN),
    ],
    "Installation": [
        ("Jobs", "manufacturing", "jobs", ADMIN),
        ("Accounts", "group", "auth_user_changelist", ADMIN),
    ],
}


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    groups = []
    for heading, entries in SECTIONS.items():
        items = [
            {"title": title, "icon": icon, "link": reverse(f"admin:{name}")}
            for title, icon, name, permission in entries
            if request.user.has_perm(permission)
        ]
        if items:
            groups.append({"title": heading, "items": items})
    return groups


def stylesheet(request: HttpRequest) -> str:
    return static("console/console.css")
