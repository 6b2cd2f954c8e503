"""conda-forge: where its files are, by the user's conda settings, and what a package holds. No conda is needed."""

import functools
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from harness.credentials import without_credentials
from harness.errors import HarnessError
from harness.sources.conda import conda_session, conda_settings
from harness.sources.download import download
from harness.sources.unpack import unpack

CHANNEL = "conda-forge"
NETWORK_HINT = "check the network, and channel_alias, custom_channels or mirrored_channels in .condarc"
_TOKEN = re.compile(r"/t/[^/]+(?=/)")  # conda puts it into the path


def channel_addresses() -> list[str]:
    """As they are written, and so perhaps with variables."""
    alias, own = None, list[str]()
    for settings in conda_settings():
        alias = settings.channel_alias or alias
        listed = [url for url in settings.channels or () if "://" in url and url.rstrip("/").endswith(f"/{CHANNEL}")]
        custom = [f"{url.rstrip('/')}/{CHANNEL}"] if (url := (settings.custom_channels or {}).get(CHANNEL)) else []
        own = (settings.mirrored_channels or {}).get(CHANNEL) or custom or listed or own
    alias = os.environ.get("CONDA_CHANNEL_ALIAS") or os.environ.get("MAMBA_CHANNEL_ALIAS") or alias
    if not own and not alias:
        from rattler import Channel

        own = [Channel(CHANNEL).base_url]
    return [url.rstrip("/") for url in own or [f"{str(alias).rstrip('/')}/{CHANNEL}"]]


def places(path: str) -> Iterator[Callable[[Path], None]]:
    """`path` is below the channel, as in linux-64/NAME.conda."""
    for channel in channel_addresses():
        yield functools.partial(_download, channel, path)


def _download(channel: str, path: str, target: Path) -> None:
    """An error shows neither a token nor the value of a variable."""
    url = f"{os.path.expandvars(channel).rstrip('/')}/{path}"
    try:
        download(url, target, lambda *_: None, conda_session(), verified=True)
    except HarnessError as error:
        shown = _TOKEN.sub("", without_credentials(f"{channel}/{path}"))
        error.message = error.message.replace(without_credentials(url), shown)
        raise


def extract(file: Path, folder: Path, only: Callable[[str], bool]) -> None:
    """A .conda file is a zip file of two tar files, one of which holds what is installed."""
    with tempfile.TemporaryDirectory(dir=folder) as outer:
        unpack(file, file.name, Path(outer))
        for inner in Path(outer).glob("pkg-*.tar.zst"):
            unpack(inner, inner.name, folder, only)
