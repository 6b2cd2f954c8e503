"""One URL into one file. A transfer that breaks off is resumed."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import requests
from requests.utils import get_netrc_auth

from harness import web
from harness.credentials import without_credentials
from harness.errors import HarnessError, HostError, PortError
from harness.interrupt import pause
from harness.sources.access.reach import Reach, allowing, understood
from harness.sources.access.transport import session_within

MAX_BYTES = 32 << 30

Progress = Callable[[int, int | None], None]  # bytes so far, and in all


def download(
    url: str, target: Path, progress: Progress, session: requests.Session | None = None, *, verified: bool = False
) -> None:
    """For an address that the user gave. It is `verified` if the caller will compare the file with a checksum.

    A PortError means that the server has no such file; a HostError, that it could not be had.
    """
    with about(url):
        if url.startswith("file:"):
            return _copy(understood(url).file, target)
        with session or web.new_session() as client, target.open("wb") as file:
            return _Transfer(client, url, file, progress, verified).complete()


def download_within(reach: Reach, url: str, target: Path, progress: Progress, *, verified: bool) -> None:
    """For an address that a recipe gave."""
    if url.startswith("file:"):
        with about(url):
            return _copy(reach.file(url), target)
    try:
        return download(url, target, progress, session_within(reach), verified=verified)
    except web.NotServed as error:
        if (last := error.answered_at) and get_netrc_auth(last) and not reach.allows(address := understood(last)):
            error.hint = f"if it needs your login from .netrc, set or extend {allowing(address.as_prefix(folder=True))}"
        raise


@contextmanager
def about(address: str) -> Iterator[None]:
    """Names the address in errors, without its secrets."""
    try:
        yield
    except HarnessError as error:
        error.message = f"{without_credentials(address)}: {error.message}"
        raise


def _copy(path: Path, target: Path) -> None:
    if not path.is_file():
        raise PortError("no such file")
    shutil.copyfile(path, target)


@dataclass
class _Transfer:
    session: requests.Session
    url: str
    file: BinaryIO
    progress: Progress
    verified: bool
    total: int | None = None
    edition: str | None = None  # how the server tells this content from a later one

    def complete(self) -> None:
        failures, furthest = 0, 0
        while True:
            try:
                if self._advance():
                    return
                reason = "the connection was cut"
            except web.NETWORK_ERRORS as error:
                reason = web.reason(error)
            have = self.file.tell()
            failures, furthest = 1 if have > furthest else failures + 1, max(have, furthest)
            if failures >= web.ATTEMPTS:
                raise HostError(f"{reason}, after {web.ATTEMPTS} attempts")

    def _advance(self) -> bool:
        """One request. Says whether the file is now whole."""
        headers = {"Accept-Encoding": "identity"}
        # With neither an edition nor a checksum, nothing would show that the two parts are of different files.
        if self.file.tell() and (self.edition or self.verified):
            headers["Range"] = f"bytes={self.file.tell()}-"
            headers |= {"If-Range": self.edition} if self.edition else {}
        else:
            self._start_again()
        with web.get(self.session, self.url, headers) as response:
            if response.status_code in (206, 416):
                if not self._continues(response):
                    self._start_again()
                    return False
            else:
                web.check(response)
                self._start_again()
                length = response.headers.get("Content-Length", "")
                self.total, self.edition = int(length) if length.isdecimal() else None, _edition(response)
            # Undecoded: some servers call a .tar.gz "Content-Encoding: gzip", and the checksum is the .tar.gz's.
            while piece := response.raw.read1(1 << 18, decode_content=False):
                self.file.write(piece)
                if self.file.tell() > MAX_BYTES:
                    raise PortError(f"is larger than {MAX_BYTES >> 30} GiB")
                self.progress(self.file.tell(), self.total)
                pause(0)
        return self.total in (None, self.file.tell())

    def _continues(self, response: requests.Response) -> bool:
        """Whether a part is of the same file, and starts where the last one ended."""
        part = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
        if not part or int(part[1]) != self.file.tell() or self.total not in (None, int(part[2])):
            return False
        if self.edition and _edition(response) not in (None, self.edition):
            return False
        self.total, self.edition = int(part[2]), self.edition or _edition(response)
        return True

    def _start_again(self) -> None:
        self.file.seek(0)
        self.file.truncate()
        self.total = self.edition = None


def _edition(response: requests.Response) -> str | None:
    tag = response.headers.get("ETag")
    return tag if tag and not tag.startswith("W/") else response.headers.get("Last-Modified")
