import ipaddress
import os
import socket

import pytest

from tests.support.servers import Web
from tests.support.sources import Fetching

PUBLIC = "127.0.0.2"


@pytest.fixture
def names(monkeypatch):
    """The resolver knows these names and no others. A name with several addresses gives them in turn."""
    known, resolve = {}, socket.getaddrinfo

    def lookup(host, port, family=0, type=0, proto=0, flags=0):
        answers = known.get(host, [host])
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        numeric = flags | socket.AI_NUMERICHOST
        return [found for each in answer.split() for found in resolve(each, port, family, type, proto, numeric)]

    monkeypatch.setattr(socket, "getaddrinfo", lookup)
    return known


@pytest.fixture
def fetch(tmp_path, monkeypatch, names):
    """For a user with an empty home, and no proxy or mirror."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith(("PIP_", "GIT_", "HARNESS_GITHUB", "HARNESS_DEBIAN")):
            monkeypatch.delenv(name)
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    return Fetching(tmp_path)


@pytest.fixture
def private(fetch):
    """A server that nobody has allowed."""
    with Web() as server:
        yield server


@pytest.fixture
def public(fetch, monkeypatch):
    """A server on a second loopback address, which stands in for the public network."""
    monkeypatch.setattr("harness.sources.access.network.is_public", lambda each: each == ipaddress.ip_address(PUBLIC))
    with Web(PUBLIC) as server:
        yield server
