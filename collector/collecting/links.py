"""The installation's addresses, and what a recruiter's link may hold."""

import re
from urllib.parse import urlsplit

from django.conf import settings

from collector.models import Installation

# A recruiter's id. It also shuts out an unfilled placeholder, and anything that a spreadsheet would run.
VALID_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:@-]{0,99}")


def base_url() -> str:
    return settings.PUBLIC_URL or Installation.get().served_at


def local_url() -> str:
    """The address of the console. For pages that need a sign-in, which with no public URL only this machine gets."""
    return settings.PUBLIC_URL or f"http://127.0.0.1:{urlsplit(Installation.get().served_at).port}"
