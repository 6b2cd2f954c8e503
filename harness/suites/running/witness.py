"""Compiles the witness layer in the jail, and switches it on."""

from pathlib import Path

from harness.engines.protocol import Job, Limits, Mount
from harness.errors import HostError
from harness.jail.guest import GUEST_MOUNT
from harness.jail.jail import Jail
from harness.jail.jobs import Log
from harness.recipe.places import BASE_ENV
from harness.store.files import digest, tree_digest

COMPILER = ("gcc", "libc6-dev", "libvulkan-dev")
VALIDATION_PACKAGE = "vulkan-validationlayers"

_FOLDER = "/opt/witness"
# nodelete: the loader closes a layer with each instance, and the witness's tables span them.
_COMPILE = f"""
gcc -O2 -Wall -Wextra -shared -fPIC -fvisibility=hidden -Wl,-z,nodelete -o {_FOLDER}/libwitness.so *.c -lm
cp witness.json {_FOLDER}
"""


def witness_mount(jail: Jail, log: Log) -> Mount:
    resolved = jail.resolve(COMPILER)

    def make(folder: Path) -> None:
        job = Job(
            root=jail.root(resolved, log),
            argv=("sh", "-ec", _COMPILE),
            cwd=f"{GUEST_MOUNT.target}/witness",
            env=BASE_ENV,
            mounts=(GUEST_MOUNT, Mount(folder, _FOLDER, writable=True)),
            limits=Limits(seconds=600),
        )
        said = bytearray()
        if not jail.engine.run(job, said.extend).ok:
            lines = said.decode(errors="replace").splitlines()
            raise HostError("\n".join(("the witness layer does not compile:", *lines[-20:])))

    key = digest([resolved.key, _COMPILE, tree_digest(GUEST_MOUNT.source / "witness")])
    return Mount(jail.cache.obtain("witness", key, make), _FOLDER)


def witness_env(*, validate: bool) -> dict[str, str]:
    env = {"VK_ADD_LAYER_PATH": _FOLDER, "VK_INSTANCE_LAYERS": "VK_LAYER_HARNESS_witness"}
    if validate:
        env["VK_INSTANCE_LAYERS"] += ":VK_LAYER_KHRONOS_validation"
        # By default the layer falls silent after ten errors of a kind, and the later tests of a batch would pass.
        env["VK_KHRONOS_VALIDATION_ENABLE_MESSAGE_LIMIT"] = "false"
        env["VK_KHRONOS_VALIDATION_DEBUG_ACTION"] = "VK_DBG_LAYER_ACTION_LOG_MSG"
    return env


def keeping_layers(env: dict[str, str], *, validate: bool) -> dict[str, str]:
    """The variables, with the harness's layers added again to those that a recipe has set for its own."""
    ours = witness_env(validate=validate)
    lists = {name: ours[name] for name in ("VK_ADD_LAYER_PATH", "VK_INSTANCE_LAYERS")}
    if "VK_LAYER_PATH" in env:  # the loader then reads neither VK_ADD_LAYER_PATH nor the system's folder
        lists["VK_LAYER_PATH"] = f"{_FOLDER}:/usr/share/vulkan/explicit_layer.d"
    return env | {name: ":".join(dict.fromkeys(f"{env[name]}:{more}".split(":"))) for name, more in lists.items()}
