"""What each module needs on a real GPU. RADV, Mesa's driver for AMD's cards, compiles it for one that is not there."""

import functools
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from msgspec.structs import replace

from harness.engines.protocol import Exit, Job, Mount
from harness.errors import HostError
from harness.guest.protocol.costs import Compiling, Cost, MeasureCosts
from harness.guest.protocol.wire import Refusal
from harness.jail.drivers import Driver, DriverPlan, plan_driver, provide
from harness.jail.guest import GUEST_MOUNT, Answers, call_guest
from harness.pool import share
from harness.recipe import places
from harness.store.files import digest, file_digest
from harness.store.measure_record import ModuleCost, Unmeasured
from harness.store.records import Module, Record
from harness.suites.choose import by_shard
from harness.suites.runners.vulkan_tools import PACKAGES, vulkan_mounts
from harness.suites.session import Session

GPU = "navi31"  # the Radeon RX 7900, which has cooperative matrices
RADV = Driver(
    name="radv",
    install=("mesa-vulkan-drivers", "mesa-drm-shim"),
    fill="cp /usr/share/vulkan/icd.d/radeon_icd*.json .",
    # The shim stands in for the kernel's driver, and for the card.
    env={"LD_PRELOAD": "libamdgpu_noop_drm_shim.so", "AMDGPU_GPU_ID": GPU, "MESA_SHADER_CACHE_DISABLE": "true"},
)
# For each figure, the statistics of RADV that add up to it. Its "SGPRs" is the same for every shader on this card.
_FIGURES = {
    "vector_registers": ("VGPRs",),
    "scalar_registers": ("Pre-Sched SGPRs",),
    "spills": ("Spilled VGPRs", "Spilled SGPRs"),
    "scratch_bytes": ("Scratch size",),
    "shared_bytes": ("LDS size",),
    "instructions": ("Instructions",),
}
# All of guest/ that decides an answer.
_CODE = ("costs/*.py", "vk/*.py", "module/**/*.py", "protocol/costs.py")
_FEWEST_FOR_A_PROCESS = 8
_SECONDS_FOR_A_MODULE = 600


class Costs(Record, frozen=True):
    measured: tuple[ModuleCost, ...] = ()
    unmeasured: tuple[Unmeasured, ...] = ()


def measure_costs(session: Session) -> Costs:
    """Each of this shard's modules is in one of the two lists. No cost fails a port."""
    everything = session.manifest.modules
    ours = set(by_shard(session.port.origin, [module.name for module in everything], session.selection.shard))
    modules = [module for module in everything if module.name in ours]
    if not modules:
        session.log("===>  Costs: there is no SPIR-V module to measure")
        return Costs()
    plan = plan_driver(session.jail, RADV, session.jail.resolve(PACKAGES))
    compiler = f"RADV on {GPU}, Mesa {plan.version}"
    session.log(f"===>  Measuring costs with {compiler}")
    by_hash = _obtain(session, plan, modules)
    records = [_record(module.name, compiler, by_hash[module.sha256]) for module in modules]
    costs = Costs(
        tuple(each for each in records if isinstance(each, ModuleCost)),
        tuple(each for each in records if isinstance(each, Unmeasured)),
    )
    session.log("\n".join(_lines(costs)))
    return costs


def _record(module: str, compiler: str, cost: Cost) -> ModuleCost | Unmeasured:
    if cost.refusal:
        return Unmeasured(module=module, compiler=compiler, reason=cost.refusal)
    if lacking := [name for names in _FIGURES.values() for name in names if name not in cost.statistics]:
        return Unmeasured(module=module, compiler=compiler, reason=f'the driver gave no statistic "{lacking[0]}"')
    figures = {figure: sum(cost.statistics[name] for name in names) for figure, names in _FIGURES.items()}
    return ModuleCost(module=module, compiler=compiler, **figures)


def _lines(costs: Costs) -> Iterator[str]:
    for cost in costs.measured:
        yield (
            f"=>> {cost.module}: {cost.vector_registers} vector and {cost.scalar_registers} scalar registers, "
            f"{cost.spills} spilled, {cost.scratch_bytes} bytes of scratch and {cost.shared_bytes} of shared memory, "
            f"{cost.instructions} instructions"
        )
    for each in costs.unmeasured:
        yield f"=>> {each.module}: not measured: {each.reason}"


@functools.cache
def _code_digest() -> str:
    return digest([file_digest(path) for pattern in _CODE for path in sorted(GUEST_MOUNT.source.glob(pattern))])


def _obtain(session: Session, plan: DriverPlan, modules: Sequence[Module]) -> dict[str, Cost]:
    """By the module's hash. Each answer is kept as it comes, but no crash is: the machine may have caused that."""
    cache = session.jail.cache
    keys = {module.sha256: digest([module.sha256, plan.build, _code_digest()]) for module in modules}
    known = {sha256: cost for sha256, key in keys.items() if session.store and (cost := cache.load("costs", key, Cost))}
    if known:
        session.log(f"=>> {len(known)} of {len(keys)} different modules were measured before")
    files = {module.sha256: f"{places.MODULES}/{module.name}.spv" for module in modules if module.sha256 not in known}
    hashes = {file: sha256 for sha256, file in files.items()}
    if not hashes:
        return known

    def hear(cost: Cost) -> None:
        known[hashes[cost.file]] = cost
        if session.store:
            cache.save("costs", keys[hashes[cost.file]], cost)
        session.progress(f"costs: {len(known)} of {len(keys)} modules")

    job = _job(session, plan)
    with share(session.jobs) as jobs, ThreadPoolExecutor(jobs) as pool:
        width = max(1, min(jobs, len(hashes) // _FEWEST_FOR_A_PROCESS))
        batches = pool.map(lambda part: run_batch(session, job, [*hashes][part::width], hear), range(width))
        return {hashes[crash.file]: crash for crashes in batches for crash in crashes} | known


def _job(session: Session, plan: DriverPlan) -> Job:
    provided = provide(session.jail, plan, session.log, "costs")
    return Job(
        root=provided.root,
        argv=(),
        env={**places.BASE_ENV, **provided.env},
        mounts=(
            *vulkan_mounts(session.jail, provided.root),
            *provided.mounts,
            Mount(session.modules(), places.MODULES),
        ),
        limits=replace(session.limits, silence=_SECONDS_FOR_A_MODULE),
    )


def run_batch(session: Session, job: Job, files: Sequence[str], hear: Callable[[Cost], object]) -> list[Cost]:
    """Returns the modules that ended the compiler's process. A new one goes on with those after them."""
    waiting, crashes = deque(files), []
    while waiting:
        if crash := _run_process(session, job, waiting, hear):
            crashes.append(crash)
    return crashes


def _run_process(session: Session, job: Job, waiting: deque[str], hear: Callable[[Cost], object]) -> Cost | None:
    """Takes the files that it begins from `waiting`."""
    begun: list[str] = []
    said: deque[str] = deque(maxlen=5)
    before, ended = len(waiting), Exit(0)

    def on_event(event: Compiling | Cost) -> None:
        said.clear()
        begun[:] = [waiting.popleft()] if isinstance(event, Compiling) else []
        if isinstance(event, Cost):
            hear(event)

    with suppress(Refusal):
        answers = Answers([Compiling, Cost], on_event, said.append)
        ended = call_guest(session.jail.engine, session.jail.cache, job, "costs", MeasureCosts((*waiting,)), answers)
    if len(waiting) == before:
        raise HostError("\n".join((f"--costs: RADV does not start for {GPU}", *said)))
    how = f"passed its limit of {ended.limit}" if ended.limit else f"ended with exit status {ended.code}"
    return Cost(begun[0], refusal=" ".join(f"the compiler {how}. {' '.join(said)}".split())) if begun else None
