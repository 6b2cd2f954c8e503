"""What a checkout lacks as a source though git finds nothing wrong with it. A build that needs it fails obscurely."""

import os
import posixpath
from collections.abc import Iterator

from harness.sources.checkout.edits import LFS_POINTER
from harness.sources.checkout.listing import Listing, is_source
from harness.store.checkout_record import some_files

_POINTER_SIZES = range(120, 140)


def doubts(listing: Listing) -> Iterator[str]:
    folder, pointers, outward = listing.parts[0].repository.folder, [], []
    uses_lfs = any(
        b"filter=lfs" in path.read_bytes()
        for path in (
            *(
                above / ".gitattributes"
                for above in folder.parents
                if above.is_relative_to(listing.parts[0].repository.top)
            ),
            *(folder / name for name in listing.files if name.endswith(".gitattributes")),
        )
        if path.is_file() and not path.is_symlink()
    )
    for name, (kind, _, status) in listing.files.items():
        if kind == "link" and is_source(name):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(name), os.readlink(folder / name)))
            outward += [name] if target.partition("/")[0] in ("", "..") else []
        elif uses_lfs and kind != "link" and status.st_size in _POINTER_SIZES:
            pointers += [name] if (folder / name).read_bytes().startswith(LFS_POINTER) else []
    for names, sentence in (
        (pointers, "Git LFS has only left pointers for {}; `git lfs pull` gets the content"),
        (outward, "a link that leaves the project is not followed: {}"),
        (
            [name for name in listing.left_out if name.endswith("/")],
            "a repository that is no submodule is left out: {}",
        ),
        (sorted(listing.absent), "the sparse checkout lacks {}"),
    ):
        if names:
            yield sentence.format(some_files(names))
