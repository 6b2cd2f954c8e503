"""Tells the public network from this machine and its neighbours."""

import re
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# `is_global` holds for these in some versions of Python. The last is Azure's service for its own machines.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "224.0.0.0/4", "2001::/23", "2002::/16", "168.63.129.16/32")))
_NUMBER = re.compile(r"(?:^|\.)(?:\d+|0x[0-9a-f]*)\.?$")
_LOCAL_NAME = re.compile(r"^[^.]*\.?$|\.(?:localhost|localdomain|local|internal|lan|home|corp|svc|arpa)\.?$")


class NotPublic(Exception):
    pass


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if address in _NAT64:  # how a network with only IPv6 reaches the rest
        return is_public(IPv4Address(address.packed[-4:]))
    if address.version == 6 and address not in _UNICAST:
        return False
    return address.is_global and not any(address in network for network in _SPECIAL)


def public_addresses(host: str) -> list[str]:
    """The host's addresses, if all are public. The caller connects to these: a second look-up may give others."""
    host = host.strip("[]").lower()
    with suppress(ValueError):
        return _all_public([str(ip_address(host))])
    if _NUMBER.search(host):  # 0x7f.1 and the like, which programs read in different ways
        raise NotPublic
    return _all_public([str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)])


def check_for_proxy(host: str) -> None:
    """A proxy looks the name up itself. Behind one, public names often do not resolve here."""
    try:
        public_addresses(host)
    except socket.gaierror:
        if _LOCAL_NAME.search(host.lower()):
            raise NotPublic from None


def _all_public(addresses: list[str]) -> list[str]:
    if not all(is_public(ip_address(address)) for address in addresses):
        raise NotPublic
    return list(dict.fromkeys(addresses))
