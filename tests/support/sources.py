"""Fetch one source in this process, and make the things that it is fetched from."""

import ssl
import subprocess
import tempfile
from pathlib import Path

from harness.recipe.port import Distinfo, Port
from harness.recipe.schema import Recipe, Source
from harness.sources.fetch import Fetcher
from tests.support.tree import write


class Fetching:
    """Called with a source's keys, it gives the file. `said` has every line that a user would have seen."""

    def __init__(self, tmp_path):
        self.tree, self._tmp_path, self.said = tmp_path / "tree", tmp_path, []

    def __call__(self, expected=None, trusted=False, **keys):
        source = Source(
            **{key: (v,) if key in ("url", "mirrors") and isinstance(v, str) else v for key, v in keys.items()}
        )
        recipe = Recipe(name="a", version="1.0", source=(source,))
        port = Port(origin="demo/a", tree=self.tree, recipe=recipe, options={}, expect={}, distinfo=Distinfo())
        fetcher = Fetcher(port, None, self.said.append, lambda name, *_: self.said.append(name), trusted=trusted)
        return fetcher.fetch(source, Path(tempfile.mkdtemp(dir=self._tmp_path)), expected)


def repository(folder, *tags):
    """A bare repository that a plain web server can serve. Gives its one commit."""
    work = folder.with_name(folder.name + "-work")
    write(work, {"hello": "from git\n"})

    def git(where, *words):
        argv = ["git", "-C", where, "-c", "user.name=t", "-c", "user.email=t@example.org", *words]
        return subprocess.run(argv, check=True, capture_output=True, text=True).stdout.strip()

    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "x"], *(["tag", tag] for tag in tags)):
        git(work, *words)
    git(work, "clone", "-q", "--bare", ".", folder)
    git(folder, "update-server-info")
    return git(work, "rev-parse", "HEAD")


def self_signed(folder, name):
    """A server's side of TLS, and the file that makes a client trust it."""
    key, certificate = folder / "key", folder / "certificate"
    request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=a -addext"
    words = [*request.split(), f"subjectAltName={name}", "-keyout", key, "-out", certificate]
    subprocess.run(words, check=True, capture_output=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)
    return tls, certificate


def redirect(url):
    return lambda handler: handler.answer(b"", 302, Location=url)


def logins(server):
    return {headers["Authorization"] for _, headers in server.requests if "Authorization" in headers}
