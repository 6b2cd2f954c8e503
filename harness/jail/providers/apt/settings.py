"""Where Debian's archive is, and how to reach it: taken from the host's own apt."""

import functools
import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from harness.engines.protocol import Mount
from harness.jail.providers.apt.mirror import apt_path, ask, host_mirror

NETWORK_HINT = "check the network, apt's settings and HARNESS_DEBIAN_MIRROR"
_CARRIED = re.compile(r"Acquire::(https?::Proxy(::\S+)?|Check-Valid-Until|Check-Date|ForceIPv[46]) ", re.IGNORECASE)
_PROXIES = ("http_proxy", "https_proxy", "no_proxy")


class AptSettings(Struct, frozen=True):
    mirror: str | None  # None: the default of mmdebstrap, or of the base image
    snapshots: tuple[str, ...]
    options: tuple[str, ...]  # lines of apt.conf
    env: dict[str, str]
    certificates: Path | None
    logins: tuple[Path, ...]  # apt's auth.conf, and the files of its auth.conf.d

    def mounts(self) -> list[Mount]:
        """What apt needs of the host's files."""
        local = [unquote(urlsplit(url).path) for url in (self.mirror or "", *self.snapshots) if url.startswith("file:")]
        files = {"/opt/apt/ca.crt": self.certificates}
        files |= {f"/opt/apt/auth.conf.d/host{number:03}.conf": file for number, file in enumerate(self.logins)}
        files |= {f"/opt/apt/local{path}".rstrip("/"): Path(path) for path in local}
        return [Mount(source, target) for target, source in files.items() if source and source.exists()]


def as_seen_inside(url: str) -> str:
    return re.sub(r"^file:(//)?", "copy:/opt/apt/local", url).rstrip("/")


def _logins() -> tuple[Path, ...]:
    """In the order in which apt reads them."""
    main, parts = apt_path("Dir::Etc::netrc"), apt_path("Dir::Etc::netrcparts")
    files = [main, *(sorted(parts.glob("*.conf")) if parts and os.access(parts, os.R_OK | os.X_OK) else ())]
    return tuple(file for file in files if file and os.path.isfile(file) and os.access(file, os.R_OK))


@functools.cache
def host_settings() -> AptSettings:
    bundles = (
        os.environ.get("SSL_CERT_FILE"),
        "/etc/ssl/certs/ca-certificates.crt",
        "/etc/pki/tls/certs/ca-bundle.crt",
    )
    return AptSettings(
        mirror=os.environ.get("HARNESS_DEBIAN_MIRROR") or host_mirror(),
        snapshots=tuple(os.environ.get("HARNESS_DEBIAN_SNAPSHOT", "").split()),
        options=tuple(line for line in ask("apt-config", "dump") if _CARRIED.match(line)),
        env={name: value for name in _PROXIES if (value := os.environ.get(name) or os.environ.get(name.upper()))},
        certificates=next((Path(path) for path in bundles if path and os.path.isfile(path)), None),
        logins=_logins(),
    )
