"""Where a checkout and its submodules come from."""

import re
from collections.abc import Iterator, Mapping

from harness.errors import PortError
from harness.sources.checkout.listing import Listing, Part, printable
from harness.store.checkout_record import Submodule


def remote_of(part: Part) -> str | None:
    urls = (url for key, url in part.settings.items() if key.startswith("remote."))
    url = part.settings.get("remote.origin.url") or next(urls, None)
    return url and _public(url)


def _public(url: str) -> str:
    """A token may stand for the user's name, or in the query. The account of an ssh address is no secret."""
    url = re.sub(r"^((?!ssh:)[\w+:-]+://).*@", r"\1", url, flags=re.DOTALL)
    return re.sub(r"^(ssh://[^:@]*):.*@", r"\1@", url).partition("?")[0]


def submodules_of(listing: Listing, commits: Mapping[str, str | None]) -> Iterator[Submodule]:
    """`commits` has an entry for each part that is checked out."""
    for part in (part for part in listing.parts if part.submodules):
        urls = _declared(part)
        for name, pinned in part.submodules.items():
            path = part.path + name
            if f"{path}/" in commits:
                yield Submodule(path=printable(path), commit=commits[f"{path}/"], url=urls.get(name, ""))
            elif urls.get(name):  # without an address, git leaves its folder empty too
                yield Submodule(path=printable(path), commit=pinned, url=urls[name], fetched=True)


def _declared(part: Part) -> dict[str, str]:
    """The addresses in .gitmodules, by their paths in the part."""
    file = part.repository.top / ".gitmodules"
    said = {} if file.is_symlink() else part.repository.settings(r"^submodule\.", "--no-includes", "--file", str(file))
    base = remote_of(part) or str(part.repository.top)
    return {
        path.removeprefix(part.repository.prefix): _public(_resolved(said.get(f"{key[:-5]}.url", ""), base))
        for key, path in said.items()
        if key.endswith(".path") and said.get(f"{key[:-5]}.update") != "none"
    }


def _resolved(url: str, base: str) -> str:
    from harness.sources.submodules import submodule_address

    try:
        return submodule_address(base, url)
    except PortError:  # it matters only if the submodule has to be fetched, which then fails
        return url
