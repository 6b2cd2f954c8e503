"""A made-up red night that has something for each part of the report, with markup wherever a user's text can stand."""

import io
import shutil

from msgspec.structs import replace
from PIL import Image

from harness import Workspace
from harness.store.bisect_record import Answer, Bisection, Cause, Symptom
from harness.store.files import write_json
from harness.store.measure_record import LineCoverage, ModuleCost, ShaderCoverage
from harness.store.picture_record import Picture
from harness.store.publish_record import PackageFault, Publication, Published
from harness.store.records import DriverRecord, Failure, Finding, PhaseRecord, SpirvRecord
from harness.store.trace import Trace, write_trace
from harness.store.tracer import Tracer
from tests.support.nights import Logs
from tests.support.results import manifest, port_record, result
from tests.support.tree import write

EVIL = "</script><!--<img src=x onerror=\"document.title='owned'\">&#%"
DRIVERS = ("lavapipe", "swiftshader")
LONG = "Convolution_with_a_name_that_has_no_place_to_break_" * 3
ERROR = "blur.comp:2: error: 'absent' : undeclared identifier"
SUM = "#version 450\nshared float s[2];\nvoid main() { s[0] += 1; }\n"
RECIPE = "name: {}\nversion: 1.0\nsource: [{{path: src}}]\n"
SAVED = "artifacts/demo___a/kernels/lavapipe/sum-1"
RUNS_ITSELF = "<script>document.documentElement.setAttribute('ran', '')</script>"
RACE = Finding(
    check="races",
    message=f"two invocations write s {EVIL}",
    file="sum.comp",
    line=3,
    shader="sum.comp",
    excerpt=tuple(SUM.splitlines()),
    excerpt_start=1,
)
# What each gave in the four nights before the one that is shown, and in that one.
STORIES = {
    "sum": "....F",
    "old": "..FFF",
    "shaky": ".~..F",
    "lucky": "..~..",
    "mended": "..FF.",
    "frame": "....F",
    EVIL: "....F",
    LONG: "....F",
}


def png(size, *pixels):
    image, file = Image.new("RGBA", size, pixels[0]), io.BytesIO()
    image.putdata([(*pixel, 255)[:4] for pixel in pixels])
    image.save(file, "PNG")
    return file.getvalue()


def _test(name, mark, driver):
    status = {".": "Pass", "F": "Fail", "~": "KnownFlake"}[mark if driver == "lavapipe" else "."]
    facts = {"shaders": ("sum.comp" if name == "sum" else "copy.comp",), "dispatches": 1}
    if status != "Fail":
        return result(name, status, driver=driver, **facts)
    if name == "sum":
        files = ("y.npy", "page.html", "drawing.svg", "fake.png", "absent.bin")
        facts |= {"findings": (RACE,), "artifacts": tuple(f"{SAVED}/{file}" for file in files)}
    if name == "frame":
        files = {role: f"pictures/{role}.png" for role in ("expected", "got", "difference")}
        facts["pictures"] = (Picture(name="1", verdict="different", golden="frame.png", message=EVIL, **files),)
    return result(
        name, status, f"y is off by one, saved as y.npy\ncase tests/cases.yaml:2 {EVIL}", driver=driver, **facts
    )


def _ports(night):
    tests = [_test(name, story[night], driver) for name, story in STORIES.items() for driver in DRIVERS]
    tests += [result(f"case{number}", "Pass", driver=driver) for number in range(250) for driver in DRIVERS]
    reached = {"sum.comp": DRIVERS[night == 4 :], "copy.comp": DRIVERS, "unused.comp": ()}
    cost = {"vector_registers": 9, "scalar_registers": 9, "spills": 2, "scratch_bytes": 0, "shared_bytes": 8}
    first = port_record(
        *tests,
        red=not all(test.green for test in tests),
        version=EVIL,
        key=f"night {night}",
        inputs={"file src/sum.comp": "broken" if night == 4 else "sound"},
        status="cached",
        reason="no input changed",
        drivers=tuple(DriverRecord(name=name, version=EVIL) for name in DRIVERS),
        spirv=SpirvRecord(modules=1, manifest="modules.json"),
        coverage=tuple(ShaderCoverage(source=s, compiled=True, valid=True, dispatched=d) for s, d in reached.items()),
        lines=(LineCoverage(file="sum.comp", hit=(3,), missed=(2,), path="recipes/demo/a/src/sum.comp"),),
        costs=(ModuleCost(module="sum", compiler="gfx1100", instructions=1234, **cost),),
        phases=(
            PhaseRecord(name="build", status="succeeded", seconds=9),
            PhaseRecord(name="test", status="failed", seconds=3),
        ),
    )
    second = port_record(origin="demo/b", log="demo___b.log")
    failure = Failure(phase="spirv", message=ERROR, lines=("===>  Compiling", ERROR), line=2, hint=EVIL)
    return first, replace(second, status="failed", failure=failure) if night == 4 else second


def _log(port):
    built = (f"[{n}/50000] Building {'GELU' if n % 1500 == 700 else 'relu'}_{n}.cpp.o\n" for n in range(50000))
    told = (f"{test.status}: kernels/{test.name} [{test.driver}] (0.10 s, 1 dispatches)\n" for test in port.tests)
    return f"-- Phase: build\n{''.join(built)}SUCCEEDED 00:00:09\n-- Phase: test\n{''.join(told)}FAILED 00:00:03\n"


def red_night(top):
    logs = Logs(top / "logs")
    runs = [logs.night(*_ports(night), keep=9, seconds=12.0 + night).run for night in range(5)]
    folder, tonight = logs.folder / runs[-1].id, runs[-1]
    files = {
        "demo___a.log": _log(tonight.ports[0]),
        "demo___b.log": f"-- Phase: spirv\n{ERROR}\nFAILED 00:00:00\n",
        "bisect/trial.log": "the trial",
        "sources/recipes/demo/a/src/sum.comp": SUM,
        "tree/recipes/demo/a/src/sum.comp": SUM,
        "tree/recipes/demo/a/tests/cases.yaml": f"cases:\n  - name: sum # {EVIL}\n",
        "tree/recipes/demo/b/src/blur.comp": "#version 450\nvoid main() { absent; }\n",
        "tree/patches/demo/a/patch-fast": "--- other.c\n+++ other.c\n",
        f"{SAVED}/y.npy": b"\x93NUMPY\0",
        f"{SAVED}/page.html": f"<!doctype html>{RUNS_ITSELF}",
        f"{SAVED}/fake.png": f"<!doctype html>{RUNS_ITSELF}",
        f"{SAVED}/drawing.svg": f'<svg xmlns="http://www.w3.org/2000/svg">{RUNS_ITSELF}</svg>',
    }
    files |= {f"tree/recipes/demo/{name}/recipe.yaml": RECIPE.format(name) for name in "ab"}
    colours = {"expected": (40, 160, 90), "got": (200, 60, 60), "difference": (255, 255, 255)}
    write(folder, files | {f"pictures/{role}.png": png((64, 48), colour) for role, colour in colours.items()})
    write(logs.folder / runs[-2].id, {name: files[name] for name in ("demo___a.log", "demo___b.log")})
    tracer = Tracer()
    tracer.add("suite", LONG + EVIL, tracer.add("port", "demo/a", None, 0, 9), 1, 9)
    write_trace(Trace(folder.name, 2, tracer.spans), folder)
    write_json(folder / "modules.json", manifest("sum"))
    answer = Answer(
        symptom=Symptom(kind="test", port="demo/a", subject="kernels/sum [lavapipe]", what="Fail"),
        good=runs[-2].id,
        bad=tonight.id,
        outcome="found",
        reason=EVIL,
        cause=(Cause(kind="patch", name="patch-fast", old="", new="1"),),
        log="bisect/trial.log",
    )
    write_json(folder / "bisect.json", Bisection.of([answer], []))
    fault = PackageFault(check="headers", message=f"vulkan.h is missing {EVIL}")
    packages = (
        Published(origin="demo/a", package="port-a", status="held", version="1.0", reason="its tests failed"),
        Published(origin="demo/b", package="port-b", status="refused", faults=(fault,)),
    )
    write_json(
        folder / "publish.json", Publication(repository="apt", ports=packages, source_entry="deb file:/apt ports main")
    )
    Workspace(logs=logs.folder).report(output=top / "my sïte #1")
    shutil.rmtree(logs.folder)
    return top / "my sïte #1"
