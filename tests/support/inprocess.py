"""A workspace whose engine and package archive live in the test's own process: no container, no base system, no network.

Planning, keys, resuming, judging and merging are the real ones. A job's scripts run in this system's shell, in a
folder that has the job's mounts as links and copies, so only a test's own recipes belong here. They find what is installed
below $ROOT$PREFIX.
"""

import hashlib
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import Workspace
from harness.engines.protocol import Exit, Root
from harness.errors import PortError
from harness.jail.base import Base, BaseRecord
from harness.jail.jail import Jail
from harness.store.cache import Cache
from harness.store.records import DebianPackage

_FIXED_PATHS = re.compile(r"(?:(?<![\w./-])|(?<=-i))(?=/(?:construction|port|mnt|opt|tmp)\b)")


class InProcessEngine:
    name, version, guarantees_off = "in-process", "1", ()

    def __init__(self):
        self.jobs = []
        self.before_job = lambda job: None  # it may raise, or give an Exit that stands in for the job

    def run(self, job, output):
        self.jobs.append(job)
        if ended := self.before_job(job):
            return ended
        with tempfile.TemporaryDirectory() as root:

            def moved(text):
                return _FIXED_PATHS.sub(root, text)

            Path(root, "tmp").mkdir()
            for mount in job.mounts:
                (link := Path(root + mount.target)).parent.mkdir(parents=True, exist_ok=True)
                if mount.writable or mount.target.startswith("/opt/") or not mount.source.is_dir():
                    link.symlink_to(mount.source)
                else:
                    shutil.copytree(mount.source, link, symlinks=True)
                for orders in (link / name for name in ("request.json", "apply") if (link / name).is_file()):
                    orders.write_text(moved(orders.read_text()).replace('"env":{', f'"env":{{"ROOT":"{root}",'))
            done = subprocess.run(
                list(map(moved, job.argv)),
                cwd=moved(job.cwd),
                env={name: moved(value) for name, value in job.env.items()} | {"ROOT": root},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                umask=0o022,
            )
            output(done.stdout.replace(root.encode(), b""))
        return Exit(done.returncode if done.returncode >= 0 else 128 - done.returncode)


def _package(name, version):
    sha256 = hashlib.sha256(f"{name} {version}".encode()).hexdigest()
    return DebianPackage(name=name, version=version, architecture="amd64", sha256=sha256)


class _Base(Base):
    record = BaseRecord(name="none", image=None, key="base", updated="", packages=(_package("dpkg", "1"),), lists="")
    root = Root("base", ())

    def update(self):
        return self.record


class _Jail(Jail):
    def _everything(self, request):
        for name in (name for name in request.split() if self.versions.get(name, "1") is None):
            raise PortError(f"apt cannot install the dependencies:\nE: Unable to locate package {name}")
        return (*self.base.record.packages, *(_package(name, self.versions.get(name, "1")) for name in request.split()))

    def root(self, resolved, log):
        return Root(resolved.key, ())


class InProcessWorkspace(Workspace):
    def __init__(self, tree, cache, versions=None, **more):
        super().__init__(tree, **more)
        self.engine, self.cache = InProcessEngine(), cache
        self.versions = {} if versions is None else versions  # of the archive's packages: 1 by default, None if gone

    def open_jail(self, **_):
        jail = _Jail(_Base(Cache(self.cache), lambda: self.engine, image=None, offline=False, notify=print))
        jail.versions = self.versions
        return jail

    def installed(self, run, name):
        """A file of the last port's package, by its path below the prefix."""
        script = 'dpkg-deb --fsys-tarfile "$0" | tar -xO "./usr/local/$1"'
        package = self.folder(run) / run.ports[-1].package.path
        return subprocess.run(["sh", "-c", script, package, name], capture_output=True, text=True, check=True).stdout
