"""Holds every HTTP request of a recipe, and every redirect, to the rule."""

import socket
from typing import Any

import requests
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.connectionpool import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.exceptions import NameResolutionError, NewConnectionError
from urllib3.util.connection import create_connection

from harness.sources.access.network import NotPublic, check_for_proxy, public_addresses
from harness.sources.access.reach import Reach, Refused, understood
from harness.web import Transport, new_session


def session_within(reach: Reach) -> requests.Session:
    return new_session(_Guarded(reach))


class _Public(HTTPConnection):
    def _new_conn(self) -> socket.socket:
        """Looks the name up once, so that the address which was checked is the one connected to."""
        try:
            addresses = public_addresses(self.host)
        except socket.gaierror as error:
            raise NameResolutionError(self.host, self, error) from error
        failure = None
        for address in addresses:
            try:
                return create_connection((address, self.port), self.timeout, socket_options=self.socket_options)
            except OSError as error:
                failure = error
        raise NewConnectionError(self, "cannot connect") from failure


class _PublicWithTls(_Public, HTTPSConnection):
    pass


class _PublicPool(HTTPConnectionPool):
    ConnectionCls = _Public


class _PublicPoolWithTls(HTTPSConnectionPool):
    ConnectionCls = _PublicWithTls


class _Guarded(Transport):
    """Itself it reaches only public addresses, with no login of the user's. It hands on what the user allows."""

    def __init__(self, reach: Reach) -> None:
        super().__init__()
        self.poolmanager.pool_classes_by_scheme = {"http": _PublicPool, "https": _PublicPoolWithTls}
        self._reach, self._allowed = reach, Transport()

    def login(self, url: str) -> None:
        return None

    def send(self, request: requests.PreparedRequest, *_: Any, **__: Any) -> requests.Response:
        address = understood(str(request.url))
        if self._reach.allows(address):
            return self._allowed.send(request)
        try:
            if self.proxy(str(request.url)):
                check_for_proxy(address.host)
            return super().send(request)
        except NotPublic:
            what = f"{address.host}, which is not on the public network"
            raise Refused(what, address.as_prefix(folder=True)) from None

    def close(self) -> None:
        self._allowed.close()
        super().close()
