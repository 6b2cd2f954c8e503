"""Ports that stage 20,000 files: how much of a build's time falls outside its phases."""

import hashlib
import io
import os
import tarfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Figure, harness, write

FOLDERS, FILES = 200, 100
WRITTEN = f"""name: written
version: 1.0
stage:
  script: |
    for folder in $(seq {FOLDERS}); do
      mkdir -p "$DESTDIR$PREFIX/share/many/$folder"; cd "$DESTDIR$PREFIX/share/many/$folder"
      for file in $(seq {FILES}); do echo "SEED $folder $file" > "$file.txt"; done
    done
"""
COPIED = """name: copied
version: 1.0
source: [{url: 'URL'}]
stage: {script: 'mkdir -p "$DESTDIR$PREFIX/share"; cp -r . "$DESTDIR$PREFIX/share/many"'}
"""


def _archive(seed: str) -> bytes:
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name in (f"many/{folder}/{file}.txt" for folder in range(FOLDERS) for file in range(FILES)):
            info, text = tarfile.TarInfo(name), f"{seed} {name}\n".encode()
            info.size = len(text)
            archive.addfile(info, io.BytesIO(text))
    return data.getvalue()


def make_ports(tree: Path) -> None:
    """Their files are new each time, so that no cache has them."""
    seed = os.urandom(8).hex()
    (file := tree / "many.tar.gz").write_bytes(data := _archive(seed))
    sums = f"SHA256 ({file.name}) = {hashlib.sha256(data).hexdigest()}\nSIZE ({file.name}) = {len(data)}\n"
    files = {
        "bare/recipe.yaml": "name: bare\nversion: 1.0\n",
        "written/recipe.yaml": WRITTEN.replace("SEED", seed),
        "copied/recipe.yaml": COPIED.replace("URL", file.as_uri()),
        "copied/distinfo": f"TIMESTAMP = 1700000000\n{sums}",
    }
    write(tree / "recipes/bench", files)


def run(folder: Path) -> Iterator[Figure]:
    make_ports(folder)
    os.environ["HARNESS_ALLOW_SOURCES"] = folder.as_uri()
    harness(folder, "build", "bench/bare", "--force")  # the jail is no part of this
    for name, what in (("written", "written by a script"), ("copied", "copied from the source")):
        for flags in ((), ("--force",)):
            started = time.perf_counter()
            (port,) = harness(folder, "build", f"bench/{name}", *flags)["ports"]
            whole, phases = time.perf_counter() - started, sum(phase["seconds"] for phase in port["phases"])
            assert (port["status"], len(port["package"]["files"])) == ("built", FOLDERS * FILES)
            title = f"outside the phases, files {what}{', again' * bool(flags)}"
            yield Figure(title, 1 - phases / whole, 0.1, True, f"{whole - phases:.2f} s of {whole:.2f} s")
