"""Where a request comes from, and how often that place may fail to sign in."""

import ipaddress
from typing import Any

from axes.helpers import get_cool_off
from axes.models import AccessAttempt
from django.conf import settings
from django.db.models import Sum
from django.http import HttpRequest
from django.utils import timezone

FAILURES_FOR_A_NAME, FAILURES_FOR_AN_ADDRESS = 5, 30


def client_address(request: HttpRequest) -> str:
    """The address that a request came from.

    Only the entries that our own proxies appended to X-Forwarded-For can be trusted.
    """
    forwarded = [hop.strip() for hop in request.headers.get("X-Forwarded-For", "").split(",") if hop.strip()]
    hops = [*forwarded, request.META.get("REMOTE_ADDR", "")]
    try:
        address = ipaddress.ip_address(hops[max(0, len(hops) - 1 - settings.PROXIES)])
    except ValueError:
        return hops[-1]
    if isinstance(address, ipaddress.IPv6Address):
        # One household holds a whole /64.
        return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False).network_address)
    return str(address)


def failure_limit(request: HttpRequest, credentials: Any) -> int:
    """How many wrong passwords are allowed.

    None are left to an address that tries many names, since each try costs a password hash.
    """
    recent = AccessAttempt.objects.filter(
        ip_address=client_address(request), attempt_time__gt=timezone.now() - get_cool_off(request)
    )
    failures = recent.aggregate(all=Sum("failures_since_start", default=0))["all"]
    return 0 if failures >= FAILURES_FOR_AN_ADDRESS else FAILURES_FOR_A_NAME
