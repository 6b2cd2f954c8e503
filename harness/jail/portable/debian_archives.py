"""Where a pinned package of Debian is looked for. Its hash is checked, so an archive needs no trust."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from harness.jail.providers.apt.settings import host_settings

_TEMPLATE = "/usr/share/python-apt/templates/Debian.info"
_ADDRESS = re.compile(r"(?:^BaseURI: *|\bmy \$mirror *= *['\"])(https?://[^\s'\"]+/debian)/?['\"\n]", re.MULTILINE)


def debian_archives() -> list[str]:
    apt = host_settings()
    return [archive.rstrip("/") for archive in (apt.mirror or _default_mirror(), *apt.snapshots) if archive]


def _default_mirror() -> str | None:
    """That of mmdebstrap, which a jail uses too; else that of python-apt, which Ubuntu installs. Neither prints it."""
    for file in filter(None, (shutil.which("mmdebstrap"), _TEMPLATE)):
        with suppress(OSError):
            if found := _ADDRESS.search(Path(file).read_text("utf-8", "replace")):
                return found[1]
    return None
