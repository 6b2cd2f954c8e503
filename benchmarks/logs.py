"""Reading logs, beside logreduce. It needs the real logs in ../shared/logs, or in the folder that LOG_CORPUS names."""

import csv
import lzma
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import HARNESS, TOP, Figure, call, timed, with_peak_memory
from harness.logs.diff import diff_logs

# Both sides are timed in a process that has started, over the same plain files.
PEER = """
import sys, time
from logreduce.process import Classifier
start = time.perf_counter()
for old, new in zip(sys.argv[1::2], sys.argv[2::2]):
    classifier = Classifier("hashing_nn")
    classifier.train([old])
    classifier.process(path=new, path_source=None, threshold=0.2, merge_distance=5, before_context=3, after_context=1)
print(time.perf_counter() - start)
"""


def _pairs(corpus: Path, folder: Path) -> Iterator[Figure]:
    with (corpus / "pairs.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))[::3]
    paths, lines = [], 0
    for number, row in enumerate(rows):
        for side in ("old", "new"):
            paths.append(path := folder / f"{number}-{side}" / "build.log")
            path.parent.mkdir()
            path.write_bytes(data := lzma.decompress((corpus / row[side]).read_bytes()))
            lines += data.count(b"\n")
    call(sys.executable, "-m", "venv", folder / "peer")
    call(folder / "peer/bin/pip", "install", "-q", "logreduce==0.6.1", "setuptools<80")
    theirs = float(call(folder / "peer/bin/python", "-c", PEER, *paths).split()[-1])
    ours = timed(lambda: [diff_logs(old, new) for old, new in zip(paths[::2], paths[1::2], strict=True)], 3)
    detail = f"{lines / ours:,.0f} and {lines / theirs:,.0f} lines a second, on {len(rows)} pairs"
    yield Figure("diff, over logreduce's speed", theirs / ours, 10, False, detail)


def _repeated(path: Path, piece: bytes, size: int) -> Path:
    with path.open("wb") as file:
        for _ in range(size // len(piece)):
            file.write(piece)
    return path


def run(folder: Path) -> Iterator[Figure]:
    corpus = Path(os.environ.get("LOG_CORPUS") or TOP.parent / "shared/logs")
    yield from _pairs(corpus, folder)
    reference = next(corpus.glob("reference/*"))
    yield Figure(
        "explain the reference log, seconds", timed(lambda: call(*HARNESS, "explain", reference), 3), 1, True, "3 MB"
    )
    piece = lzma.decompress(max(corpus.glob("poudriere/*/*.xz"), key=lambda path: path.stat().st_size).read_bytes())
    huge, peaks = _repeated(folder / "huge", piece, 1_000_000_000), []
    seconds = timed(lambda: peaks.append(with_peak_memory(*HARNESS, "explain", huge)))
    assert "poudriere log" in peaks[0][0]
    yield Figure("explain 1 GB, megabytes", peaks[0][1], 200, True, f"{seconds:.0f} s")
    lines = (_repeated(folder / f"line{size}", piece.replace(b"\n", b" "), size * 1_000_000) for size in (10, 40))
    short, long = (timed(lambda path=path: call(*HARNESS, "explain", path)) / path.stat().st_size for path in lines)
    yield Figure(
        "a byte of a 40 MB line, over one of a 10 MB line", long / short, 1.2, True, f"{1e-6 / long:.0f} MB a second"
    )
