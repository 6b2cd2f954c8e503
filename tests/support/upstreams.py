"""Repositories on a test's own web server, with tags and submodules."""

import subprocess

from tests.support.tree import write


def git(where, *words):
    argv = ["git", "-C", where, "-c", "user.name=t", "-c", "user.email=t@example.org", *words]
    return subprocess.run(argv, check=True, capture_output=True, text=True).stdout.strip()


def commit(work, files, submodules=(), tag=None):
    """`submodules` gives each path its address and its commit. None of them is checked out."""
    sections = [
        f'[submodule "{path}"]\n\tpath = {path}\n\turl = {url}\n' for path, (url, _) in dict(submodules).items()
    ]
    write(work, files | ({".gitmodules": "".join(sections)} if sections else {}))
    git(work, "init", "-qb", "main")
    git(work, "add", ".")
    for path, (_, name) in dict(submodules).items():
        (work / path).mkdir(parents=True, exist_ok=True)
        git(work, "update-index", "--add", "--cacheinfo", f"160000,{name},{path}")
    git(work, "commit", "-qm", "x")
    if tag:
        git(work, "tag", "-am", tag, tag)
    return git(work, "rev-parse", "HEAD")


class Upstreams:
    def __init__(self, server, folder):
        self.server, self._folder, server.folder = server, folder, folder / "served"

    def url(self, name):
        return f"{self.server.url}/{name}.git"

    def publish(self, name, files, submodules=(), tag=None):
        """One more commit of the repository; gives its hash."""
        work, bare = self._folder / "work" / name, self.server.folder / f"{name}.git"
        made = commit(work, files, submodules, tag)
        git(work, "init", "-q", "--bare", "-b", "main", bare)
        git(work, "push", "-q", "--mirror", bare)
        git(bare, "update-server-info")
        return made
