"""Where a request comes from."""

import ipaddress

from django.conf import settings
from django.http import HttpRequest


def client_address(request: HttpRequest) -> str:
    """Only the entries that our own proxies appended to X-Forwarded-For can be trusted."""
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
