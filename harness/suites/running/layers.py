"""Compiles the harness's Vulkan layers in the jail, and switches them on."""

import json
from collections.abc import Callable, Collection
from pathlib import Path

from msgspec.structs import replace

from harness.engines.protocol import Job, Limits, Mount
from harness.errors import HostError
from harness.jail import headers
from harness.jail.guest import GUEST_MOUNT
from harness.jail.jail import Jail
from harness.jail.jobs import Log
from harness.jail.own_compiler import compiler_root
from harness.pool import share
from harness.recipe.places import BASE_ENV
from harness.store.files import digest, tree_digest
from harness.store.tracer import installing

VALIDATION_PACKAGE = "vulkan-validationlayers"
WITNESS, VALIDATION, PROFILE, CHECKER = "witness", "validation", "profile", "checker"
CAMERA, STOPPER, RECORDER, MUTATOR = "camera", "stopper", "recorder", "mutator"

# From the program down to the driver. The validation layer judges the program against the device that the profile
# shows, and sees nothing of what the checker adds. No layer sees the camera's copies, and all see the stopper's wait.
_ORDER = (STOPPER, WITNESS, VALIDATION, PROFILE, MUTATOR, CHECKER, CAMERA, RECORDER)
_SYSTEM_FOLDER = "/usr/share/vulkan/explicit_layer.d"
# nodelete: the loader closes a layer with each instance, and a layer's tables span them.
COMPILE = "gcc -O2 -g1 -D_GNU_SOURCE -Wall -Wextra -Werror -shared -fPIC -fvisibility=hidden -Wl,-z,nodelete"
# Parsing Vulkan's headers again for each file would take a quarter of the time.
_SIDE_BY_SIDE = r"""printf '#include <vulkan/%s.h>\n' utility/vk_dispatch_table vk_layer > /tmp/vulkan.h
{compiler} -c /tmp/vulkan.h; mkdir /tmp/common /tmp/{layer}
ls common/*.c {layer}/*.c | xargs -P "$JOBS" -I @ {compiler} -include /tmp/vulkan.h -c -o /tmp/@.o @
{compiler} -o {folder}/lib{layer}.so /tmp/common/*.o /tmp/{layer}/*.o -lm
"""


def _folder(layer: str) -> str:
    return _SYSTEM_FOLDER if layer == VALIDATION else f"/opt/layers/{layer}"


def _name(layer: str) -> str:
    return "VK_LAYER_KHRONOS_validation" if layer == VALIDATION else f"VK_LAYER_HARNESS_{layer}"


def compilation(layer: str, folder: str, compiler: str = COMPILE) -> str:
    """A line of shell, for guest/layers/."""
    return f"{compiler} -o {folder}/lib{layer}.so common/*.c {layer}/*.c -lm"


def manifest_of(layer: str) -> str:
    description = {
        "name": _name(layer),
        "type": "GLOBAL",
        "library_path": f"./lib{layer}.so",
        "api_version": "1.4.309",
        "implementation_version": "1",
        "description": f"The {layer} of the test harness",
    }
    return json.dumps({"file_format_version": "1.1.2", "layer": description})


def layer_mount(jail: Jail, layer: str, log: Log) -> Mount:
    """`layer` is a folder of guest/layers/."""
    resolved, foreign = jail.resolve(headers.compiler_of(jail)), headers.foreign_headers(jail, log)
    compiler = f"{COMPILE} {headers.FLAGS}" if foreign else COMPILE
    script, manifest = _SIDE_BY_SIDE.format(compiler=compiler, layer=layer, folder=_folder(layer)), manifest_of(layer)

    def make(folder: Path) -> None:
        job = Job(
            root=compiler_root(jail, log),
            argv=("sh", "-ec", script),
            cwd=f"{GUEST_MOUNT.target}/layers",
            env=BASE_ENV,
            mounts=(GUEST_MOUNT, Mount(folder, _folder(layer), writable=True), *filter(None, [foreign])),
            limits=Limits(seconds=600),
        )
        said = bytearray()
        with installing(f"the {layer} layer"), share(1) as jobs:
            ended = jail.engine.run(replace(job, env=job.env | {"JOBS": str(jobs)}), said.extend)
        if not ended.ok:
            lines = said.decode(errors="replace").splitlines()
            raise HostError("\n".join((f"the {layer} layer does not compile:", *lines[-20:])))
        (folder / f"{layer}.json").write_text(manifest, encoding="utf-8")

    sources = [tree_digest(GUEST_MOUNT.source / "layers" / name) for name in ("common", layer)]
    return Mount(
        jail.cache.obtain("vk-layers", digest([resolved.key, script, manifest, sources]), make), _folder(layer)
    )


def layers_env(layers: Collection[str], folder: Callable[[str], str] = _folder) -> dict[str, str]:
    ordered = [layer for layer in _ORDER if layer in layers]
    env = {"VK_ADD_LAYER_PATH": ":".join(map(folder, ordered)), "VK_INSTANCE_LAYERS": ":".join(map(_name, ordered))}
    if VALIDATION in layers:
        # By default the layer falls silent after ten errors of a kind, and the later tests of a batch would pass.
        env["VK_KHRONOS_VALIDATION_ENABLE_MESSAGE_LIMIT"] = "false"
        env["VK_KHRONOS_VALIDATION_DEBUG_ACTION"] = "VK_DBG_LAYER_ACTION_LOG_MSG"
    return env


def keeping_layers(env: dict[str, str], layers: Collection[str]) -> dict[str, str]:
    """The variables, with the harness's layers added again to those that a recipe has set for its own."""
    ours = layers_env(layers)
    lists = {name: ours[name] for name in ("VK_ADD_LAYER_PATH", "VK_INSTANCE_LAYERS")}
    if "VK_LAYER_PATH" in env:  # the loader then reads neither VK_ADD_LAYER_PATH nor the system's folder
        lists["VK_LAYER_PATH"] = f"{ours['VK_ADD_LAYER_PATH']}:{_SYSTEM_FOLDER}"
    return env | {name: ":".join(dict.fromkeys(f"{env[name]}:{more}".split(":"))) for name, more in lists.items()}
