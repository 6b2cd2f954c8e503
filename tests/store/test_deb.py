import pytest

from harness.errors import InputError
from harness.runs.restore.deb import read_provenance
from tests.support.tree import TOP

PACKAGE = (TOP / "tests/formats/1/packages/demo/port-kept_1.10_amd64.deb").read_bytes()
FIRST_SIZE = slice(56, 66)


@pytest.mark.parametrize(
    "data",
    [b"", b"PK\3\4", PACKAGE[:8], PACKAGE[:40], PACKAGE[:300], PACKAGE[: FIRST_SIZE.start] + b"-60".ljust(10) + PACKAGE[FIRST_SIZE.stop :]],
    ids=["empty", "a zip file", "no members", "cut in a header", "cut in a member", "a size that leads back"],
)  # fmt: skip
def test_a_damaged_package_is_named(tmp_path, data):
    (path := tmp_path / "port.deb").write_bytes(data)
    with pytest.raises(InputError, match=r"port\.deb: "):
        read_provenance(path)
