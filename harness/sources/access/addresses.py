"""Addresses, taken apart strictly: one that git, curl and urllib3 might each read differently is not understood."""

import os
import re
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from msgspec import Struct

_PORTS = {"http": 80, "https": 443, "git": 9418, "ssh": 22}
_HOST = r"(?P<host>\w[\w.-]*|\[[0-9a-f:.]+\])"
_PORT = r"(?::(?P<port>[0-9]{0,5}))?"
_ACCOUNT = r"(?:(?P<login>\w[\w.+-]*)@)?"
_FORMS = (
    rf"(?P<scheme>https?)://(?:(?P<login>[^\s/?#\\]*)@)?{_HOST}{_PORT}(?P<path>/[^?#]*)?(?P<query>\?[^#]*)?(?:#.*)?",
    rf"(?P<scheme>git|ssh|git\+ssh|ssh\+git)://{_ACCOUNT}{_HOST}{_PORT}(?P<path>/.*)?",
    rf"{_ACCOUNT}{_HOST}:(?!:|//)(?P<path>.*)",  # as for scp
)
_UP = re.compile(r"(?:^|[/\\])\.\.(?:$|[/\\;?#\s\0])")


class Address(Struct, frozen=True, kw_only=True):
    scheme: str  # file, http, https, git or ssh
    login: str = ""
    host: str = ""  # in ASCII and lower case; an IPv6 address keeps its brackets
    written_port: int | None = None
    path: str = ""
    query: str = ""  # with its question mark

    @property
    def port(self) -> int:
        return _PORTS.get(self.scheme, 0) if self.written_port is None else self.written_port

    @property
    def server(self) -> str:
        return self.host if self.written_port is None else f"{self.host}:{self.port}"

    @property
    def file(self) -> Path:
        """Where a local address really leads."""
        return Path(os.path.realpath(self.path))

    def covers(self, other: "Address") -> bool:
        """Whether this is a prefix of the other, in whole components. One that ends with its host has every port."""
        if self.scheme == "file":
            return other.scheme == "file" and other.file.is_relative_to(self.file)
        if (self.scheme, self.host) != (other.scheme, other.host):
            return False
        if self.port != other.port and (self.path or self.written_port is not None):
            return False
        if self.scheme == "ssh" and self.login not in ("", other.login):
            return False
        steps = _steps(self.path)
        return not steps or (not _climbs(other.path) and _steps(other.path)[: len(steps)] == steps)

    def as_prefix(self, *, folder: bool = False) -> str:
        """The narrowest prefix that covers it, or its folder on a server. It holds no secret."""
        if self.scheme == "file":
            return Path(self.path).absolute().as_uri()
        path = "" if _climbs(self.path) else self.path.rpartition("/")[0] + "/" if folder else self.path
        account = f"{self.login}@" if self.scheme == "ssh" and self.login else ""
        return f"{self.scheme}://{account}{self.server}/{quote(path.lstrip('/'), safe='/%+@:')}"


def parse_address(text: str) -> Address | None:
    """A URL, git's `host:path`, or a path."""
    try:
        if text.startswith("file:") or ":" not in text.partition("/")[0]:
            path = unquote(urlsplit(text).path) or "/" if text.startswith("file:") else text
            return None if "\0" in path else Address(scheme="file", path=path)
        match = next(filter(None, (re.fullmatch(form, text, re.IGNORECASE) for form in _FORMS)), None)
        if not match:
            return None
        parts = {name: value for name, value in match.groupdict().items() if value}
        scheme = parts.get("scheme", "ssh").lower()
        address = Address(
            scheme="ssh" if "ssh" in scheme else scheme,
            login=parts.get("login", ""),
            host=parts["host"].encode("idna").decode().lower(),
            written_port=int(parts["port"]) if "port" in parts else None,
            path=parts.get("path", ""),
            query=parts.get("query", ""),
        )
    except ValueError:
        return None
    if address.scheme in ("git", "ssh") and "@[" in unquote(address.path):  # git takes that for the host's start
        return None
    # Encoding a name can turn a letter that looks like a slash into one.
    return address if re.fullmatch(_HOST, address.host) and address.port < 1 << 16 else None


def _steps(path: str) -> list[str]:
    return [unquote(step) for step in path.split("/") if step not in ("", ".")]


def _climbs(path: str) -> bool:
    """Whether some server would find a `..` in it."""
    while (decoded := unquote(path)) != path:
        path = decoded
    return bool(_UP.search(path))
