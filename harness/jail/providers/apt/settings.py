"""Where Debian's archive is, and how to reach it: taken from the host's own apt."""

import functools
import os
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from harness.engines.protocol import Mount

NETWORK_HINT = "check the network, apt's settings and HARNESS_DEBIAN_MIRROR"
_CARRIED = re.compile(r"Acquire::(https?::Proxy(::\S+)?|Check-Valid-Until|Check-Date|ForceIPv[46]) ", re.IGNORECASE)
_PROXIES = ("http_proxy", "https_proxy", "no_proxy")


class AptSettings(Struct, frozen=True):
    mirror: str | None  # None: the default of mmdebstrap, or of the base image
    snapshots: tuple[str, ...]
    options: tuple[str, ...]  # lines of apt.conf
    env: dict[str, str]
    certificates: Path | None
    logins: Path | None

    def mounts(self) -> list[Mount]:
        """What apt needs of the host's files."""
        local = [unquote(urlsplit(url).path) for url in (self.mirror or "", *self.snapshots) if url.startswith("file:")]
        files = {"/opt/apt/ca.crt": self.certificates, "/opt/apt/auth.conf.d": self.logins}
        files |= {f"/opt/apt/local{path}".rstrip("/"): Path(path) for path in local}
        return [Mount(source, target) for target, source in files.items() if source and source.exists()]


def as_seen_inside(url: str) -> str:
    return re.sub(r"^file:(//)?", "copy:/opt/apt/local", url).rstrip("/")


def _ask(*argv: str) -> list[str]:
    if not shutil.which(argv[0]):
        return []
    return subprocess.run(argv, capture_output=True, text=True, stdin=subprocess.DEVNULL).stdout.splitlines()


def _host_mirror() -> str | None:
    query = ("apt-get", "indextargets", "--format", "$(REPO_URI)")
    found = _ask(*query, "Origin: Debian", "Label: Debian")
    if not found and Path("/etc/debian_version").exists():  # a host whose package lists were never fetched
        found = [url for url in _ask(*query, "--no-release-info") if url.rstrip("/").endswith("/debian")]
    for url in found:
        if url.startswith("mirror+file:"):  # cloud images keep the address in a list
            listed = Path(urlsplit(url).path.rstrip("/")).read_text().split()
            return next((word for word in listed if "://" in word), None)
        if url.startswith(("http:", "https:", "file:")):
            return url
    return None


@functools.cache
def host_settings() -> AptSettings:
    bundles = (
        os.environ.get("SSL_CERT_FILE"),
        "/etc/ssl/certs/ca-certificates.crt",
        "/etc/pki/tls/certs/ca-bundle.crt",
    )
    logins = Path("/etc/apt/auth.conf.d")
    return AptSettings(
        mirror=os.environ.get("HARNESS_DEBIAN_MIRROR") or _host_mirror(),
        snapshots=tuple(os.environ.get("HARNESS_DEBIAN_SNAPSHOT", "").split()),
        options=tuple(line for line in _ask("apt-config", "dump") if _CARRIED.match(line)),
        env={name: value for name in _PROXIES if (value := os.environ.get(name) or os.environ.get(name.upper()))},
        certificates=next((Path(path) for path in bundles if path and os.path.isfile(path)), None),
        logins=logins if os.access(logins, os.R_OK) and any(logins.iterdir()) else None,
    )
