"""One URL into one file, with retries that resume."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import requests
import urllib3

from harness import __version__
from harness.credentials import without_credentials
from harness.errors import HarnessError, HostError, PortError
from harness.interrupt import pause

ATTEMPTS = 4
MAX_BYTES = 32 << 30
MAX_PAUSE = 60

Progress = Callable[[int, int | None], None]  # bytes so far, and in all


class _Passing(Exception):
    """A fault that another attempt may not meet."""

    def __init__(self, reason: str, wait: float = 0) -> None:
        super().__init__(reason)
        self.wait = wait


def stall_seconds() -> float:
    given = os.environ.get("HARNESS_FETCH_TIMEOUT", "")
    return float(given) if given.replace(".", "", 1).isdecimal() and float(given) > 0 else 60


def new_session() -> requests.Session:
    session = requests.Session()
    session.headers["User-Agent"] = f"ports-harness/{__version__}"
    return session


def download(url: str, target: Path, progress: Progress, session: requests.Session | None = None) -> None:
    """A PortError means that the server has no such file; a HostError, that it could not be had."""
    shown = without_credentials(url)
    if url.startswith("file:"):
        path = Path(url2pathname(urlsplit(url).path))
        if not path.is_file():
            raise PortError(f"{shown}: no such file")
        shutil.copyfile(path, target)
        return None
    target.write_bytes(b"")
    failures, furthest = 0, 0
    with session or new_session() as client:
        while True:
            try:
                return _attempt(client, url, target, progress)
            except (_Passing, requests.RequestException, urllib3.exceptions.HTTPError) as error:
                size = target.stat().st_size
                failures, furthest = 1 if size > furthest else failures + 1, max(size, furthest)
                if failures >= ATTEMPTS:
                    raise HostError(f"{shown}: {_reason(error)}, after {ATTEMPTS} attempts") from None
                pause(min(MAX_PAUSE, max(getattr(error, "wait", 0), 0.25 * 3 ** (failures - 1))))
            except HarnessError as error:
                raise type(error)(f"{shown}: {error.message}") from None


def _attempt(session: requests.Session, url: str, target: Path, progress: Progress) -> None:
    have = target.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with session.get(url, headers=headers, stream=True, timeout=stall_seconds()) as response:
        status = f"HTTP {response.status_code} {response.reason}"
        resumed = response.status_code == 206
        if response.status_code == 416 or (resumed and f" {have}-" not in response.headers.get("Content-Range", "")):
            target.write_bytes(b"")
            raise _Passing(status)
        if response.status_code in (408, 429) or response.status_code >= 500:
            wait = response.headers.get("Retry-After", "")
            raise _Passing(status, int(wait) if wait.isdecimal() else 0)
        if not response.ok:
            raise PortError(status)
        have = have if resumed else 0
        length = response.headers.get("Content-Length", "")
        total = have + int(length) if length.isdecimal() else None
        with target.open("ab" if resumed else "wb") as file:
            # Undecoded: some servers call a .tar.gz "Content-Encoding: gzip", and the checksum is the .tar.gz's.
            while piece := response.raw.read1(1 << 18, decode_content=False):
                have += file.write(piece)
                if have > MAX_BYTES:
                    raise PortError(f"is larger than {MAX_BYTES >> 30} GiB")
                progress(have, total)
                pause(0)
        if total is not None and have < total:
            raise _Passing("the connection was cut")


def _reason(error: BaseException) -> str:
    if isinstance(error, requests.Timeout | urllib3.exceptions.TimeoutError):
        return f"no data for {stall_seconds():g} s"
    if isinstance(error, urllib3.exceptions.ProtocolError):
        return "the connection was cut"
    while not isinstance(error, _Passing) and (cause := error.__cause__ or error.__context__):
        error = cause
    return without_credentials(str(error))
