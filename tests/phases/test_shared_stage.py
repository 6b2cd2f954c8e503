"""A package's files are links to the staged ones, and are hashed once for the package, the payload and the tree."""

import io
import subprocess
import tarfile

from harness.store.cache import read_entry
from harness.store.files import tree_digest
from tests.support.inprocess import InProcessWorkspace

STAGE = """stage:
  script: |
    echo built > made; mkdir "$BUILDDIR/deep"; echo more > "$BUILDDIR/deep/made"
    mkdir -p "$DESTDIR$PREFIX/bin"; cd "$DESTDIR$PREFIX/bin"
    echo one > alone; echo two > first; ln first second; ln -s first link; chmod 500 alone
"""


def test_entries_have_their_true_hashes_and_the_package_no_hard_links(plain_tree):
    plain_tree.add("demo/a", STAGE)
    space = InProcessWorkspace(plain_tree.path, plain_tree.cache.parent)
    runs = [space.build("demo/a", force=force) for force in (False, True)]
    assert runs[0].ports[0].package.sha256 == runs[1].ports[0].package.sha256
    homes = [home for kind in ("payloads", "trees") for home in plain_tree.cache.glob(f"entries/{kind}/*")]
    assert len(homes) == 2
    for home in homes:
        assert tree_digest(home / read_entry(home).folder) == read_entry(home).digest
    data = subprocess.check_output(["dpkg-deb", "--fsys-tarfile", space.folder() / runs[1].ports[0].package.path])
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        kinds = {each.name.rpartition("/")[2]: each.type for each in archive}
    assert [kinds[name] for name in ("alone", "first", "second", "link")] == [*[tarfile.REGTYPE] * 3, tarfile.SYMTYPE]
