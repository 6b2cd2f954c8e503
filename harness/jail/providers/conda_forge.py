"""conda-forge: where its files are, by the user's conda settings, and what a package holds. No conda is needed."""

import functools
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
import yaml

from harness.credentials import without_credentials
from harness.errors import HarnessError, InputError
from harness.sources.download import download
from harness.sources.unpack import unpack
from harness.text import read_text

CHANNEL = "conda-forge"
NETWORK_HINT = "check the network, and channel_alias, custom_channels or mirrored_channels in .condarc"
_TOKEN = re.compile(r"/t/[^/]+(?=/)")  # conda puts it into the path
_FOLDERS = (
    "/etc/conda",
    "/var/lib/conda",
    "$CONDA_ROOT",
    "$MAMBA_ROOT_PREFIX",
    "$XDG_CONFIG_HOME/conda",
    "~/.config/conda",
    "~/.conda",
    "~",
    "$CONDA_PREFIX",
)


class _Settings(msgspec.Struct):
    channels: list[str] | None = None
    channel_alias: str | None = None
    custom_channels: dict[str, str] | None = None
    mirrored_channels: dict[str, list[str]] | None = None


def _setting_files() -> Iterator[Path]:
    """In the order of conda and mamba, where a later one wins."""
    for folder in (Path(os.path.expanduser(os.path.expandvars(name))) for name in _FOLDERS):
        if folder.is_absolute():
            yield from (folder / ".condarc", folder / "condarc", *sorted(folder.glob("condarc.d/*.y*ml")))
            yield folder / ".mambarc"
    yield from (Path(given) for name in ("CONDARC", "MAMBARC") if (given := os.environ.get(name)))


def channel_addresses() -> list[str]:
    """As they are written, and so perhaps with variables."""
    alias, own = None, list[str]()
    for path in filter(os.path.isfile, _setting_files()):
        try:
            settings = msgspec.convert(yaml.safe_load(read_text(path)) or {}, _Settings)
        except yaml.YAMLError as error:  # its own words quote the line, which may hold a password
            mark = getattr(error, "problem_mark", None)
            raise InputError(f"{path}{f':{mark.line + 1}' if mark else ''}: is not valid YAML") from None
        except msgspec.ValidationError as error:
            raise InputError(f"{path}: cannot be read as conda's settings: {error}") from None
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
        download(url, target, lambda *_: None, verified=True)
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
