"""Reads web addresses."""

import re

from yarl import URL

from collector.core.errors import InputError


def is_address(text: str) -> bool:
    return bool(re.match(r"(?i)https?://", text))


def parsed(address: str, base: URL | None = None) -> URL:
    try:
        url = base.join(URL(address)) if base else URL(address)
        if url.scheme in ("http", "https") and url.host and url.port:
            return url
    except ValueError:
        pass
    raise InputError("it is not an http or https address")


def host_of(address: str) -> str:
    try:
        return parsed(address).host or ""
    except InputError:
        return ""


def without_secrets(address: str) -> str:
    """Return the address without a password or a query, which may hold a key."""
    return re.sub(r"(?<=//)[^/?#]*@|[?#].*", "", address, flags=re.DOTALL)
