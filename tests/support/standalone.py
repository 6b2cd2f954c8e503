"""Makes faults from GLSL and arrays, and compiles and runs their programs in the jail, as a stranger would."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from harness.engines.protocol import Job, Limits, Mount
from harness.guest.protocol.capture import BufferRange, Constant, Descriptor, Dispatch, ImageView, Sampler
from harness.guest.protocol.kernels import Tolerance
from harness.jail.drivers import DRIVERS, plan_driver, provide
from harness.jail.headers import compiler_of
from harness.jail.jobs import ENV, run_for_lines
from harness.runs.environment import Environment
from harness.runs.jails import open_jail
from harness.runs.shrink.standalone.fault import Fault, Output
from harness.runs.shrink.standalone.program import program_text
from harness.suites.runners import vulkan_tools
from harness.suites.running.layers import VALIDATION, VALIDATION_PACKAGE, layers_env

STRICT = "-Wall -Wextra -Werror"


def quiet(line):
    pass


@dataclass
class Ran:
    code: int
    text: str


class Lab:
    """It uses the roots that a port with a `kernels` suite has."""

    def __init__(self, jail, folder):
        self.jail, self.folder = jail, folder

    def shell(self, root, folder, script, mounts=(), env=()):
        mounts = (Mount(folder, "/mnt/here", writable=True), *mounts)
        argv, limits = ("sh", "-ec", script), Limits(seconds=300)
        job = Job(root=root, argv=argv, cwd="/mnt/here", env=ENV | dict(env), mounts=mounts, limits=limits)
        ended, lines = run_for_lines(self.jail.engine, job)
        return Ran(ended.code, "\n".join(lines))

    def made(self, packages, name, text, script):
        (folder := Path(tempfile.mkdtemp(dir=self.folder))).chmod(0o777)
        (folder / name).write_text(text)
        ran = self.shell(self.jail.root(self.jail.resolve(packages), quiet), folder, script)
        assert (ran.code, ran.text) == (0, ""), f"{folder}\n{ran.text}"
        return folder

    def module(self, glsl, flags="--target-env=vulkan1.1"):
        """Its bytes and its disassembly."""
        folder = self.made(["glslc", "spirv-tools"], "a.comp", glsl, f"glslc {flags} a.comp; spirv-dis -o a.txt a.spv")
        return (folder / "a.spv").read_bytes(), (folder / "a.txt").read_text()

    def compiled(self, fault, title="", compiler=f"gcc {STRICT}", packages=()):
        script = f"{compiler} repro.c -lvulkan -lm"
        return self.made([*compiler_of(self.jail), *packages], "repro.c", program_text(fault, title), script)

    def run(self, folder, driver="lavapipe", arguments="", env=()):
        """Under the validation layer with its checks of synchronization, which must find nothing."""
        jail = self.jail
        plan = plan_driver(jail, DRIVERS[driver], jail.resolve([*vulkan_tools.PACKAGES, vulkan_tools.NUMPY]))
        provided = provide(jail, plan, quiet, "standalone")
        root = jail.root(jail.resolve([VALIDATION_PACKAGE], on=plan.resolved), quiet)
        checking = {
            "VK_KHRONOS_VALIDATION_VALIDATE_SYNC": "true",
            "VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC": "true",
            "VK_KHRONOS_VALIDATION_REPORT_FLAGS": "error,warn",
        }
        env = provided.env | layers_env([VALIDATION]) | checking | dict(env)
        ran = self.shell(root, folder, f"exec ./a.out {arguments}", provided.mounts, env)
        assert "Validation" not in ran.text, ran.text
        return ran


@pytest.fixture(scope="module")
def lab(todays_jail, tmp_path_factory):
    jail = open_jail(Environment(engine="bwrap", cache=todays_jail.parent), quiet)
    yield Lab(jail, tmp_path_factory.mktemp("standalone"))
    jail.close()


class Setup:
    """Collects the descriptors of one dispatch."""

    def __init__(self):
        self.blobs, self.descriptors, self.outputs = {}, [], []

    def blob(self, data):
        self.blobs[key := str(len(self.blobs))] = np.asarray(data).tobytes()
        return key

    def range(self, data, **more):
        more = {"memory": len(self.blobs), "offset": 0} | more
        return BufferRange(size=data.nbytes, before=self.blob(data), **more)

    def bind(self, binding, type, set=0, element=0, **what):
        self.descriptors.append(Descriptor(set=set, binding=binding, element=element, type=type, **what))

    def buffer(self, binding, data, type="STORAGE_BUFFER", set=0, element=0, **more):
        self.bind(binding, type, set, element, buffer=(made := self.range(data, **more)))
        return made

    def image(self, binding, kind, data, format, extent, type="2D", sampler=None, **more):
        more = {"image": len(self.blobs)} | more
        made = ImageView(type=type, format=format, extent=extent, before=self.blob(data), **more)
        self.bind(binding, kind, image=made, sampler=sampler)
        return made

    def expect(self, resource, values, **tolerance):
        made = Output(of=resource, expected=values.tobytes(), dtype=values.dtype.name, tolerance=Tolerance(**tolerance))
        self.outputs.append(made)

    def output(self, binding, values, **tolerance):
        """A buffer that starts with other values."""
        self.expect(self.buffer(binding, np.full_like(values, 99)), values, **tolerance)

    def fault(self, module, *, push=b"", constants=(), groups=(1, 1, 1), symptom="differs", seconds=60, **more):
        dispatch = Dispatch(
            module="module",
            push=push.hex(),
            constants=tuple(Constant(id, value.tobytes().hex()) for id, value in dict(constants).items()),
            groups=groups,
            descriptors=tuple(self.descriptors),
            **more,
        )
        blobs, outputs = self.blobs | {"module": module[0]}, tuple(self.outputs)
        return Fault(
            dispatch=dispatch, blobs=blobs, outputs=outputs, disassembly=module[1], symptom=symptom, seconds=seconds
        )


def sampler(filter="NEAREST", **more):
    usual = {"mipmap": "NEAREST", "address": ("CLAMP_TO_EDGE",) * 3, "border": "FLOAT_OPAQUE_WHITE", "max_lod": 1000.0}
    return Sampler(mag_filter=filter, min_filter=filter, **usual | more)
