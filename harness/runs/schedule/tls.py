"""Dask's messages are code that the other side runs, so off this machine they travel only over mutual TLS."""

import ipaddress
import os
from typing import TYPE_CHECKING

import yaml

from harness.errors import InputError
from harness.store.keys import CLUSTER_FILE, keys_folder
from harness.text import read_text

if TYPE_CHECKING:
    from distributed import Security


def require_protected(address: str) -> bool:
    """Refuse a scheduler's or a worker's address that is open to the network. True if it uses TLS.

    Only the address is read, as Dask reads it. No name is looked up, since the next answer could differ.
    """
    from distributed.comm.addressing import parse_address, parse_host_port

    scheme, place = parse_address(address)
    if scheme == "tls":
        return True
    try:
        host, _ = parse_host_port(place, 0)
        if host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback:
            return False
    except ValueError:  # a name, or no address at all
        pass
    raise InputError(
        f"{address} is not on loopback, and does not use TLS",
        f"`harness keys` makes the keys and says how to start the cluster with them; its address is then tls://{place}",
    )


def security_for(address: str) -> "Security | None":
    """What a client needs to reach this scheduler. None leaves that to Dask's own configuration."""
    import dask.config
    from distributed import Security

    if not require_protected(address) or dask.config.get("distributed.client.security-loader", None):
        return None
    # A cluster with certificates of its own still needs `harness keys` for its shared cache, so those come first.
    own = bool(dask.config.get("distributed.comm.tls.client.cert", None))
    place, text = ("Dask's configuration", "") if own else _cluster_keys()
    try:
        security = Security(require_encryption=True, **({} if own else _client_settings(text)))
        if security.get_connection_args("client")["ssl_context"] is None:
            raise ValueError("no certificate authority")
    except (OSError, ValueError, KeyError, TypeError, yaml.YAMLError):  # their messages may quote a secret key
        hint = "correct distributed.comm.tls there" if own else f"copy the {CLUSTER_FILE} of `harness keys` again"
        raise InputError(f"{place}: the cluster's certificates or key cannot be read", hint) from None
    return security


def _cluster_keys() -> tuple[str, str]:
    """Where they come from, and their text."""
    if text := os.environ.get("HARNESS_CLUSTER_KEYS", "").strip():
        return "HARNESS_CLUSTER_KEYS", text
    path = keys_folder() / CLUSTER_FILE
    if not path.exists():
        hint = "run `harness keys`, or copy its folder from the machine that did"
        raise InputError(f"a tls:// scheduler needs the cluster's keys, and {path} does not exist", hint)
    return str(path), read_text(path)


def _client_settings(text: str) -> dict[str, str]:
    tls = yaml.safe_load(text)["distributed"]["comm"]["tls"]
    return {
        "tls_ca_file": tls["ca-file"],
        "tls_client_cert": tls["client"]["cert"],
        "tls_client_key": tls["client"]["key"],
    }
