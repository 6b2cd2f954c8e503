"""A one-file C port that needs cmake, rebuilt by force, beside sbuild and rattler-build."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Figure, call, harness, need, timed, write
from harness.jail.distributions.table import DEFAULT
from harness.jail.providers.apt.settings import host_settings

SOURCE = {"hello.c": '#include <stdio.h>\nint main(void) { return puts("hello") < 0; }\n'}
RECIPE = """name: hello
version: 1.0
source: [{path: src}]
depends: {build: [gcc, libc6-dev, cmake]}
build: {script: cc -o hello hello.c}
stage: {script: 'install -D hello "$DESTDIR$PREFIX/bin/hello"'}
"""
CONDA = """package: {name: hello, version: "1.0"}
source: {path: src}
build: {script: 'mkdir -p $PREFIX/bin; cc -o $PREFIX/bin/hello hello.c'}
"""
DEBIAN = {
    "debian/control": "Source: hello\nMaintainer: none <none@example.org>\nBuild-Depends: cmake\nRules-Requires-Root: no\n\n"
    "Package: hello\nArchitecture: any\nDescription: hello\n",
    "debian/changelog": "hello (1.0) unstable; urgency=low\n\n  * First.\n\n"
    " -- none <none@example.org>  Wed, 01 Jan 2020 00:00:00 +0000\n",
    "debian/source/format": "3.0 (native)\n",
    "debian/rules": "#!/usr/bin/make -f\nclean:\nbuild build-arch build-indep:\n\tcc -o hello hello.c\n"
    "binary binary-arch binary-indep: build\n\tinstall -D hello debian/tmp/usr/bin/hello\n\tmkdir debian/tmp/DEBIAN\n"
    "\tdpkg-gencontrol\n\tdpkg-deb --root-owner-group -b debian/tmp ..\n",
}


def _sbuild(folder: Path) -> float:
    """As an ordinary user with subordinate ids: this one or, for root, the one that SBUILD_USER names."""
    write(folder / "hello", SOURCE | DEBIAN)
    (folder / "hello/debian/rules").chmod(0o755)
    call("dpkg-source", "-b", "hello", cwd=folder)
    settings = host_settings()
    hook = f"copy-in {settings.certificates} /etc/ssl/certs"
    call(
        "mmdebstrap",
        "--variant=buildd",
        "--include=ca-certificates",
        f"--customize-hook={hook}",
        DEFAULT.name,
        folder / "base.tar",
        settings.mirror,
    )
    argv = [
        "sbuild",
        "--chroot-mode=unshare",
        f"--chroot={folder}/base.tar",
        f"--dist={DEFAULT.name}",
        "--no-run-lintian",
        "hello_1.0.dsc",
    ]
    if os.getuid() == 0:
        user = os.environ.get("SBUILD_USER") or sys.exit("sbuild does not run as root: set SBUILD_USER")
        folder.parent.chmod(0o755)
        shutil.chown(folder, user)
        argv = ["runuser", "-u", user, "--", "env", f"HOME={folder}", *argv]
    return timed(lambda: call(*argv, cwd=folder))


def run(folder: Path) -> Iterator[Figure]:
    need("sbuild", "apt install sbuild")
    need("rattler-build", "it is on conda-forge")
    sources = {f"src/{name}": text for name, text in SOURCE.items()}
    write(folder / "recipes/bench/hello", {"recipe.yaml": RECIPE, **sources})
    write(folder / "conda", {"recipe.yaml": CONDA, **sources})
    harness(folder, "build", "bench/hello")
    ours = timed(lambda: harness(folder, "build", "bench/hello", "--force"), 9)
    rattler = timed(
        lambda: call("rattler-build", "build", "-r", "conda", "-c", folder / "output", "--test=skip", cwd=folder), 9
    )
    yield Figure("small port, over rattler-build", ours / rattler, 4, True, f"{ours:.2f} s and {rattler:.2f} s")
    sbuild = _sbuild(folder / "debian")
    yield Figure("small port, sbuild over ours", sbuild / ours, 40, False, f"{sbuild:.1f} s and {ours:.2f} s")
