"""What a call of FetchContent, ExternalProject or CPM asks for."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from harness.sources.served.wish import Wish

_FORGES = {
    ("gh", "GITHUB_REPOSITORY"): "https://github.com",
    ("gl", "GITLAB_REPOSITORY"): "https://gitlab.com",
    ("bb", "BITBUCKET_REPOSITORY"): "https://bitbucket.org",
}
_SHORTHAND = re.compile(r"(?:(gh|gl|bb):)?(.+?)(?:@([^/@#]+))?(?:#([^@]+))?(?:@([^/@#]+))?")


class Declaration(NamedTuple):
    wish: Wish
    subfolder: str = ""  # where its CMakeLists.txt lies
    patches_with_git: bool = False
    options: tuple[tuple[str, str], ...] = ()  # what CPM sets for it


def declaration(words: Sequence[str]) -> Declaration | None:
    """The words are a name and the options of ExternalProject_Add. None if nothing would come over the network."""
    name, options = re.sub(r"[^\w+.@-]|^\W", "_", words[0]), words[1:]
    if address := _after(options, "GIT_REPOSITORY"):
        submodules = _after(options, "GIT_SUBMODULES") != ""
        wish = Wish(f"cmake:{name}", address, _after(options, "GIT_TAG") or "master", submodules=submodules)
    elif address := _after(options, "URL"):
        algorithm, _, value = (_after(options, "URL_HASH") or "").lower().partition("=")
        known = algorithm == "sha256" and re.fullmatch(r"[0-9a-f]{64}", value)
        wish = Wish(f"cmake:{name}", address, sha256=value if known else None)
    else:
        return None
    if not re.match(r"(?!file:)[^/]*:|\$\{", address):
        return None
    patch = " ".join(options).partition("PATCH_COMMAND")[2]
    with_git = bool(re.search(r"\bgit |GIT_EXECUTABLE", patch))
    return Declaration(wish, _after(options, "SOURCE_SUBDIR") or "", with_git)


def cpm_declaration(words: Sequence[str]) -> Declaration | None:
    if len(words) == 1 or words[0] == "URI":
        words = [*_spelt_out(words[words[0] == "URI"]), *words[2:]]
    more = []
    for (_, key), site in _FORGES.items():
        more += ["GIT_REPOSITORY", f"{site}/{project}.git"] if (project := _after(words, key)) else []
    more += ["GIT_TAG", f"v{version}"] if (version := _after(words, "VERSION")) else []
    options = [*words, *more]
    address = _after(options, "GIT_REPOSITORY") or _after(options, "URL") or ""
    found = declaration(
        [_after(words, "NAME") or re.sub(r"\.git$|\.tar.*|\.zip$", "", address.split("/")[-1]), *options]
    )
    settings = tuple((key, value) for word in words for key, value in re.findall(r"^(\w+) +(\S+)$", word))
    return found and found._replace(options=settings)


def _spelt_out(shorthand: str) -> list[str]:
    if not (match := _SHORTHAND.fullmatch(shorthand)):
        return []
    forge, address, tag, version = match[1], match[2], match[4], match[3] or match[5]
    if not forge and not address.endswith(".git"):
        return ["URL", address, "URL_HASH", tag or ""]
    key = next((key for short, key in _FORGES if short == forge), "GIT_REPOSITORY")
    return [key, address, *(["GIT_TAG", tag] if tag else []), *(["VERSION", version] if version else [])]


def _after(words: Sequence[str], key: str) -> str | None:
    return words[words.index(key) + 1] if key in words[:-1] else None
