"""The keys that machines share: where they are kept, and the signing of the shared cache's entries."""

import base64
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from harness.errors import InputError
from harness.text import read_text

SECRET_FILE, PUBLIC_FILE, CLUSTER_FILE = "signing.key", "signing.pub", "dask.yaml"
# A key is one word, which any CI service can hold and mask. It starts with which half it is, and its format.
_PREFIXES = {SECRET_FILE: "harness-secret-1:", PUBLIC_FILE: "harness-public-1:"}


class Keyring(NamedTuple):
    secret: Ed25519PrivateKey | None
    trusted: tuple[Ed25519PublicKey, ...]

    def vouches_for(self, message: bytes, signature: bytes) -> bool:
        for key in self.trusted:
            with suppress(InvalidSignature):
                key.verify(signature, message)
                return True
        return False


def keys_folder() -> Path:
    return Path(os.environ.get("HARNESS_KEYS") or platformdirs.user_config_path("harness", appauthor=False) / "keys")


def load_keyring() -> Keyring:
    """Trusted are the keys of HARNESS_TRUSTED_KEYS and of the folder's *.pub files, and the one that signs."""
    folder, secret = keys_folder(), None
    if text := os.environ.get("HARNESS_SIGNING_KEY", "").strip():
        secret = read_secret(text, "HARNESS_SIGNING_KEY")
    elif (folder / SECRET_FILE).exists():
        secret = read_secret(read_text(folder / SECRET_FILE), str(folder / SECRET_FILE))
    lists = {str(path): read_text(path) for path in sorted(folder.glob("*.pub"))}
    lists["HARNESS_TRUSTED_KEYS"] = os.environ.get("HARNESS_TRUSTED_KEYS", "")
    trusted = [
        Ed25519PublicKey.from_public_bytes(_decode(word, PUBLIC_FILE, place))
        for place, words in lists.items()
        for word in words.split()
    ]
    return Keyring(secret, (*trusted, secret.public_key()) if secret else tuple(trusted))


def read_secret(text: str, place: str) -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(_decode(text.strip(), SECRET_FILE, place))


def secret_text(key: Ed25519PrivateKey) -> str:
    return _PREFIXES[SECRET_FILE] + base64.b64encode(key.private_bytes_raw()).decode()


def public_text(key: Ed25519PrivateKey) -> str:
    return _PREFIXES[PUBLIC_FILE] + base64.b64encode(key.public_key().public_bytes_raw()).decode()


def _decode(word: str, half: str, place: str) -> bytes:
    prefix = _PREFIXES[half]
    with suppress(ValueError):
        if word.startswith(prefix) and len(key := base64.b64decode(word.removeprefix(prefix), validate=True)) == 32:
            return key
    # The word itself is not shown, since it may be a secret in the wrong place.
    raise InputError(f'{place}: is not a whole key that starts with "{prefix}"', f"give the {half} of `harness keys`")
