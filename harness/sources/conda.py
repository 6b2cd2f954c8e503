"""The user's conda settings, and an HTTP client that follows them."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
import requests
import yaml

from harness import web
from harness.errors import InputError
from harness.text import read_text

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
_SWITCHES = {
    **dict.fromkeys(("false", "no", "off", "0", "<false>"), False),
    **dict.fromkeys(("true", "yes", "on", "1", "truststore", "<system>", ""), True),
}


class Settings(msgspec.Struct):
    channels: list[str] | None = None
    channel_alias: str | None = None
    custom_channels: dict[str, str] | None = None
    mirrored_channels: dict[str, list[str]] | None = None
    ssl_verify: bool | str | None = None
    client_ssl_cert: str | None = None
    client_ssl_cert_key: str | None = None
    proxy_servers: dict[str, str | None] | None = None


def _setting_files() -> Iterator[Path]:
    """In the order of conda and mamba, where a later one wins."""
    for folder in (Path(os.path.expanduser(os.path.expandvars(name))) for name in _FOLDERS):
        if folder.is_absolute():
            yield from (folder / ".condarc", folder / "condarc", *sorted(folder.glob("condarc.d/*.y*ml")))
            yield folder / ".mambarc"
    yield from (Path(given) for name in ("CONDARC", "MAMBARC") if (given := os.environ.get(name)))


def conda_settings() -> Iterator[Settings]:
    """Those of each file. A later one wins."""
    for path in filter(os.path.isfile, _setting_files()):
        try:
            yield msgspec.convert(yaml.safe_load(read_text(path)) or {}, Settings)
        except yaml.YAMLError as error:  # its own words quote the line, which may hold a password
            mark = getattr(error, "problem_mark", None)
            raise InputError(f"{path}{f':{mark.line + 1}' if mark else ''}: is not valid YAML") from None
        except msgspec.ValidationError as error:
            raise InputError(f"{path}: cannot be read as conda's settings: {error}") from None


class _AsConda(web.Transport):
    def __init__(self) -> None:
        super().__init__()
        self._files = list(conda_settings())

    def _setting(self, name: str) -> str:
        given = [getattr(settings, name) for settings in self._files]
        given += [os.environ.get(f"{tool}_{name.upper()}") for tool in ("MAMBA", "CONDA")]
        last = next((value for value in reversed(given) if value is not None), "")
        return os.path.expanduser(os.path.expandvars(str(last)))

    def proxy(self, url: str) -> str | None:
        servers = {key: value for each in self._files for key, value in (each.proxy_servers or {}).items()}
        parts = urlsplit(url)
        keys = (f"{parts.scheme}://{parts.hostname}", parts.scheme, f"all://{parts.hostname}", "all")
        if (key := next((key for key in keys if key in servers), None)) is None:
            return super().proxy(url)
        return os.path.expandvars(servers[key] or "") or None

    def certificates(self) -> str | None:
        given = self._setting("ssl_verify")
        return super().certificates() if given.lower() in _SWITCHES else given

    def is_trusted(self, url: str) -> bool:
        return not _SWITCHES.get(self._setting("ssl_verify").lower(), True)

    def client_certificate(self) -> str | tuple[str, str] | None:
        certificate, key = self._setting("client_ssl_cert"), self._setting("client_ssl_cert_key")
        return (certificate, key) if certificate and key else certificate or None


def conda_session() -> requests.Session:
    return web.new_session(_AsConda())
