"""Keeps a download away from this machine and from private networks."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

NOT_PUBLIC = "it leads to a private address, which only an import on the server's command line may reach"
GLOBAL_IPV6, IPV4_THROUGH_NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")
# Python counts these as global: two of the protocol assignments, and a cloud provider's service for its own machines.
NOT_GLOBAL_EITHER = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if address in IPV4_THROUGH_NAT64:
            return is_public(str(IPv4Address(address.packed[-4:])))
        return address in GLOBAL_IPV6 and address.is_global and not (address.sixtofour or address.teredo)
    return address.is_global and not address.is_multicast and not any(address in net for net in NOT_GLOBAL_EITHER)


def public_socket(address_info: Any) -> socket.socket:
    """Make a connection's socket. This sees the very address that is dialled, so no name or redirect evades it."""
    family, kind, protocol, _, (address, *_) = address_info
    try:
        allowed = is_public(address)
    except ValueError:  # such as 0x7f.1, which the system would read as an address
        allowed = False
    if not allowed:
        raise OSError(NOT_PUBLIC)
    return socket.socket(family, kind, protocol)
