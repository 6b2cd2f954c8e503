"""A repository's tags, and a commit as a tar file. Nothing is checked out, so no hook or filter of it runs."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import CompletedProcess

from harness import web
from harness.credentials import without_credentials
from harness.errors import HarnessError, HostError, PortError
from harness.sources.access.reach import Reach, allowing, understood
from harness.sources.access.remote import NO_REPOSITORY, Remote, is_rewritten, remote_within
from harness.sources.access.transport import session_within
from harness.sources.download import about

_REFS = "/info/refs?service=git-upload-pack"


def list_tags(reach: Reach, url: str) -> list[str]:
    with about(url), _naming_own_mirror(reach, url):
        return re.findall(r"\trefs/tags/([^\s^]+)$", _contact(reach, url, "--tags")[1], re.MULTILINE)


def archive_commit(reach: Reach, url: str, commit: str, target: Path) -> None:
    repository = target.with_name(target.name + ".git")
    settings = ("-c", "core.autocrlf=false", "-c", "core.eol=lf", "-c", "tar.umask=022", f"--git-dir={repository}")
    with about(url), _naming_own_mirror(reach, url):
        remote, _ = _contact(reach, url, "--heads")

        def git(failure: type[HarnessError], *words: str) -> None:
            if (done := remote.git(*settings, *words)).returncode:
                raise failure(f"cannot get commit {commit}: {_said(done)}")

        git(HostError, "init", "--bare", "--quiet", f"--object-format={'sha256' if len(commit) == 64 else 'sha1'}")
        # A repository could otherwise name a filter of the user's configuration, or make the bytes depend on its refs.
        (repository / "info").mkdir(exist_ok=True)
        (repository / "info/attributes").write_text("* -filter -export-subst\n")
        try:
            git(HostError, "fetch", "--quiet", "--depth=1", "--", remote.url, commit)
        except HostError:  # not every server hands out a single commit
            git(HostError, "fetch", "--quiet", "--", remote.url, "+refs/*:refs/all/*")
        git(PortError, "archive", "--format=tar", "--prefix=source/", f"--output={target}", commit)


@contextmanager
def _naming_own_mirror(reach: Reach, url: str) -> Iterator[None]:
    """A machine whose git has a mirror for a site often cannot reach the site itself."""
    try:
        yield
    except HostError as error:
        if not reach.allows(address := understood(url)) and is_rewritten(url):
            error.hint = f"to follow your git's `insteadOf` rule for it, set or extend {allowing(address.as_prefix())}"
        raise


def _contact(reach: Reach, url: str, which: str, *, may_move: bool = True) -> tuple[Remote, str]:
    """The repository where it answers, and its `--tags` or `--heads`."""
    remote = remote_within(reach, url)
    done = remote.git(NO_REPOSITORY, "ls-remote", which, "--", remote.url)
    if not done.returncode:
        return remote, done.stdout
    if remote.address.scheme not in ("http", "https"):
        raise (PortError if remote.address.scheme == "file" else HostError)(_said(done))
    # git ends alike on a redirect, a wrong address and a lost network. The server's own answer tells them apart.
    try:
        with session_within(reach) as session, web.get(session, remote.url.rstrip("/") + _REFS) as response:
            if may_move and response.history and response.url.endswith(_REFS):
                return _contact(reach, response.url.removesuffix(_REFS), which, may_move=False)
            web.check(response)
    except web.NotServed:
        pass
    else:
        if response.headers.get("Content-Type", "").startswith("application/x-git-"):
            raise HostError(_said(done))  # the repository is there, so the fault was on the way
    line = allowing(remote.address.as_prefix())
    hint = f"if it needs your git logins or settings, set or extend {line}" if remote.anonymous else None
    raise PortError(_said(done), hint)


def _said(done: CompletedProcess[str]) -> str:
    return without_credentials(done.stderr.strip())
