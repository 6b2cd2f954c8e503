"""A tree of small ports, and the harness run on it as a user runs it."""

import hashlib
import io
import json
import os
import subprocess
import sys
import tarfile
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

TOP = Path(__file__).parents[2]
# The few sets of packages that tests use: each costs a layer.
C = "depends: {build: [gcc, libc6-dev]}\n"
TOOLS = (
    "depends: {build: [gcc, libc6-dev, libvulkan-dev, cmake, ninja-build, meson, make, autoconf, automake, libtool]}\n"
)
STAGE_OUT = 'stage:\n  script: install -D -m 644 out "$DESTDIR$PREFIX/share/$PORTNAME/out"\n'


def tarball(files, top="hello-1.0"):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, text in files.items():
            info = tarfile.TarInfo(f"{top}/{name}")
            info.size, info.mtime = len(text.encode()), 1_600_000_000
            archive.addfile(info, io.BytesIO(text.encode()))
    return data.getvalue()


def distinfo(name, data):
    return (
        f"TIMESTAMP = 1700000000\nSHA256 ({name}) = {hashlib.sha256(data).hexdigest()}\nSIZE ({name}) = {len(data)}\n"
    )


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


@dataclass
class Result:
    code: int
    stdout: str
    stderr: str
    tree: Path

    def __repr__(self):
        return f"exit {self.code}\n{self.stderr[-4000:]}\n{self.stdout[-1500:] if self.stdout[:1] != '{' else ''}"

    @property
    def text(self):
        return self.stdout + self.stderr

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def folder(self):
        return self.tree / "logs" / self.json["id"]

    def port(self, origin=None):
        return next(port for port in reversed(self.json["ports"]) if origin in (None, port["origin"]))

    def log(self, origin=None):
        return (self.folder / self.port(origin)["log"]).read_text(errors="replace")

    def phases(self, origin=None):
        return {phase["name"]: phase["status"] for phase in self.port(origin)["phases"]}

    def statuses(self, driver=None):
        return {t["name"]: t["status"] for t in self.port()["tests"] if driver in (None, t["driver"])}

    def test(self, name):
        return next(test for test in self.port()["tests"] if test["name"] == name)

    def package(self, origin=None):
        return self.folder / self.port(origin)["package"]["path"]

    def installed(self, name, origin=None):
        data = subprocess.run(
            ["dpkg-deb", "--fsys-tarfile", self.package(origin)], capture_output=True, check=True
        ).stdout
        return tarfile.open(fileobj=io.BytesIO(data)).extractfile(f"./usr/local/{name}").read().decode()


@dataclass
class Tree:
    path: Path
    env: dict
    program: list = field(default_factory=lambda: [sys.executable, "-m", "harness"])

    def __post_init__(self):
        (self.path / "recipes").mkdir(parents=True, exist_ok=True)

    @property
    def cache(self):
        return Path(self.env["HARNESS_CACHE"]) / "v1"

    def add(self, origin, *parts, files=(), patches=()):
        """The recipe gets a name and a version, unless it has them; and `src` as its source, if there is one."""
        text = "".join(textwrap.dedent(part).strip("\n") + "\n" for part in parts if part)
        if "source:" not in text and any(name.startswith("src/") for name in files):
            text = "source: [{path: src}]\n" + text
        if "\nversion:" not in "\n" + text:
            text = f"name: {origin.partition('/')[2]}\nversion: 1.0\n" + text
        write(self.path / "recipes" / origin, {"recipe.yaml": text, **dict(files)})
        write(self.path / "patches" / origin, dict(patches))
        return self.path / "recipes" / origin

    def edit(self, name, old, new):
        text = (self.path / name).read_text()
        assert old in text
        (self.path / name).write_text(text.replace(old, new))

    def start(self, *words, env=(), **more):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("HARNESS_", "GITHUB_")) or "DEBIAN" in k}
        variables = inherited | {"PYTHONPATH": str(TOP)} | self.env | dict(env)
        return subprocess.Popen(
            [*self.program, *map(str, words)], **{"cwd": self.path, "env": variables, **streams, **more}
        )

    def finish(self, process, stdin=None):
        try:
            stdout, stderr = process.communicate(stdin, timeout=float(os.environ.get("HARNESS_TEST_TIMEOUT", 1200)))
        finally:
            process.kill()
        assert "Traceback (most recent call last)" not in stderr or "harness/cli/main.py" not in stderr, stderr
        return Result(process.returncode, stdout, stderr, self.path)

    def run(self, *words, code=0, **more):
        result = self.finish(self.start(*words, **more))
        assert code in (None, result.code), result
        return result

    def build(self, *words, **more):
        return self.run("build", *words, "--json", **more)
