"""The pipeline that `init --here --ci` writes. examples/ holds the same texts, with the placeholder."""

import re
from importlib import metadata
from typing import Literal, NamedTuple, get_args
from urllib.parse import urlsplit

import msgspec

from harness.errors import InputError

Service = Literal["github", "gitlab"]
SERVICES: tuple[Service, ...] = get_args(Service)

_GITHUB = """\
name: harness
on: [push, pull_request]
permissions: {contents: read}
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: {submodules: recursive, persist-credentials: false}
      - uses: OWNER/harness@REF
"""

_GITLAB = """\
harness:
  image: debian:trixie
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0" # the comparison needs the target branch's commit
    GIT_SUBMODULE_STRATEGY: recursive
    HARNESS_DISPOSABLE: "1" # no container can start in this one, so the harness installs packages into it
  before_script:
    - |
      if ! command -v harness; then
        apt-get -qq update
        apt-get -qqy install --no-install-recommends ca-certificates ccache git libseccomp2 patch pipx
        PIPX_BIN_DIR=/usr/bin pipx install git+https://HOST/OWNER/harness@REF
      fi
  script:
    - harness ci --against "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
  cache: {key: $CI_JOB_NAME_SLUG, paths: [harness-ci/cache.tar.zst], when: always}
  artifacts:
    when: always
    paths: [harness-ci/results/]
    reports: {junit: harness-ci/results/junit.xml}
"""

_PLAIN = re.compile(r"[\w./+:-]+", re.ASCII)  # what stays one word in YAML and in a shell
_HINT = "give the harness's git repository and a tag or commit, as in https://github.com/OWNER/harness@v1"


class Pipeline(NamedTuple):
    path: str  # from the project's top
    text: str
    todo: str | None  # what the user must fill in before it can run


class _Repository(NamedTuple):
    host: str
    path: str
    ref: str


class _Checkout(msgspec.Struct):
    vcs: str
    commit_id: str


class _DirectUrl(msgspec.Struct):
    url: str
    vcs_info: _Checkout | None = None


def pipeline(service: Service, address: str | None = None) -> Pipeline:
    """`address` is the harness's own git repository, as URL@REF; by default, where pip got it."""
    home = _parse(address) if address else _installed_from()
    if address and home is None:
        raise InputError("the harness's address is no https:// or ssh:// URL that ends in @REF", _HINT)
    if service == "github":
        path, text, placeholder = ".github/workflows/harness.yml", _GITHUB, "OWNER/harness@REF"
        on_github = home is not None and home.host == "github.com" and home.path.count("/") == 1
        if address and not on_github:
            raise InputError("a workflow can only use an action from a repository on GitHub", _HINT)
        known = f"{home.path.removesuffix('.git')}@{home.ref}" if home and on_github else None
    else:
        path, text, placeholder = ".gitlab-ci.yml", _GITLAB, "https://HOST/OWNER/harness@REF"
        known = f"https://{home.host}/{home.path}@{home.ref}" if home else None
    if known:
        return Pipeline(path, text.replace(placeholder, known), None)
    todo = f"In {path}, replace {placeholder} with a repository that holds the harness, and its tag or commit."
    return Pipeline(path, text, todo)


def _installed_from() -> _Repository | None:
    try:
        text = metadata.distribution("ports-harness").read_text("direct_url.json") or ""
        origin = msgspec.json.decode(text, type=_DirectUrl)
    except (metadata.PackageNotFoundError, msgspec.DecodeError):
        return None
    checkout = origin.vcs_info
    return _parse(f"{origin.url}@{checkout.commit_id}") if checkout and checkout.vcs == "git" else None


def _parse(address: str) -> _Repository | None:
    """A login in the address is dropped, since the pipeline is committed."""
    try:
        parts = urlsplit(address.strip().removeprefix("git+"))
        port = f":{parts.port}" if parts.port and parts.scheme == "https" else ""
    except ValueError:
        return None
    path, _, ref = parts.path.rpartition("@")
    home = _Repository(f"{parts.hostname or ''}{port}", path.strip("/"), ref)
    return home if parts.scheme in ("https", "ssh") and all(map(_PLAIN.fullmatch, home)) else None
