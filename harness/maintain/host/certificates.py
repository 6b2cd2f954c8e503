"""A cluster's own certificate authority and certificates, as a configuration file for Dask."""

from datetime import UTC, datetime, timedelta

import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

VALID_DAYS = 3650
_AUTHORITY = "harness cluster authority"
_HEADER = "# The secret keys of a harness cluster, format 1. Whoever has this file can run code on its workers.\n"


def dask_configuration() -> str:
    """It holds the keys themselves, so it can be copied anywhere. The authority's key is not kept: it signs no more."""
    authority = ec.generate_private_key(ec.SECP256R1())
    tls: dict[str, object] = {"ca-file": _certificate(_AUTHORITY, authority, authority)}
    for role in ("scheduler", "worker", "client"):
        key = ec.generate_private_key(ec.SECP256R1())
        tls[role] = {
            "cert": _certificate(f"harness {role}", key, authority),
            "key": key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode(),
        }
    settings = {
        "comm": {"require-encryption": True, "default-scheme": "tls", "tls": tls},
        # Dask's status pages ask for no certificate.
        "scheduler": {"http": {"routes": []}},
        "worker": {"http": {"routes": []}},
    }
    return _HEADER + yaml.safe_dump({"distributed": settings})


def _certificate(name: str, key: ec.EllipticCurvePrivateKey, authority: ec.EllipticCurvePrivateKey) -> str:
    """It names no host: Dask trusts whoever the authority signed for, at any address."""
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(
        issuer_name=x509.Name.from_rfc4514_string(f"CN={_AUTHORITY}"),
        subject_name=x509.Name.from_rfc4514_string(f"CN={name}"),
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now - timedelta(days=1),  # another machine's clock may be behind
        not_valid_after=now + timedelta(days=VALID_DAYS),
    ).add_extension(x509.BasicConstraints(ca=key is authority, path_length=None), critical=True)
    return builder.sign(authority, hashes.SHA256()).public_bytes(Encoding.PEM).decode()
