"""What a checkout adds to a port: the sources of its missing submodules, and a say in which own files count."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from harness.errors import InputError
from harness.recipe.port import Port
from harness.recipe.schema import Source
from harness.sources.checkout.edits import concealed
from harness.sources.checkout.listing import Listing
from harness.store.checkout_record import CheckoutRecord

# These are a part of the recipe, and count whether or not git knows them, as harness.yaml does.
_OF_THE_RECIPE = ("baselines", "pkg-plist")


class Entry(NamedTuple):
    name: str  # below the recipe's folder
    path: Path


class Sifted(NamedTuple):
    entries: list[Entry]
    untracked: dict[str, str]  # by an entry's name: the file's path in the checkout


def sift(port: Port, entries: Iterable[Entry], listing: Listing | None) -> Sifted:
    """A project's own files obey git as its source does: an ignored one is left out, an untracked one is private."""
    if listing is None or not port.is_project:
        return Sifted(list(entries), {})
    sifted, ignored, tracked = Sifted([], {}), set(), dict[str, str]()
    for entry in entries:
        top, name = entry.name.partition("/")[0], os.path.relpath(entry.path, port.tree)
        if top in _OF_THE_RECIPE and entry.path.is_relative_to(port.folder / top):
            sifted.entries.append(entry)
        elif listed := listing.files.get(name):
            sifted.entries.append(entry)
            (tracked if listed.tracked else sifted.untracked)[entry.name] = name
        elif entry.path.is_file() and name not in listing.left_out:
            ignored.add(top)
    for top in ignored - {entry.name.partition("/")[0] for entry in sifted.entries}:
        folder = port.tests_folder if top == "tests" else port.folder / top
        raise InputError(
            f"{folder}: git ignores all of it, so it is no part of the project", "take it out of .gitignore"
        )
    secret = concealed(listing, tracked.values())
    sifted.untracked.update({own: name for own, name in tracked.items() if name in secret})
    return sifted


def with_submodules(port: Port, record: CheckoutRecord) -> Port:
    """With a source for each submodule that is not checked out."""
    wanted = (
        Source(git=each.url, commit=each.commit, into=os.path.join(record.into, each.path), submodules=True)
        for each in record.submodules
        if each.fetched
    )
    more = tuple(source for source in wanted if source not in port.recipe.source)
    return replace(port, recipe=replace(port.recipe, source=(*more, *port.recipe.source))) if more else port
