"""The statements that ask the device for what the dispatch needs, and turn on that and no more."""

import re
from collections.abc import Iterator, Mapping

from harness.guest.module.binary import read_module
from harness.guest.module.interface import Interface
from harness.guest.module.tables.grammar import CooperativeMatrixUse, Op, Scope, StorageClass
from harness.guest.module.tables.registry import COMPONENT_TYPES, DEPENDS, FEATURE_STRUCTURES, SUBGROUP_OPERATIONS
from harness.guest.vk.capabilities import limits_needed, ways_needed
from harness.guest.vk.features import VERSIONS, Features, Way, read_ways, ways_to
from harness.runs.shrink.standalone.block_layout import layout_features
from harness.runs.shrink.standalone.c_text import string
from harness.runs.shrink.standalone.fault import Fault
from harness.suites.checks.profiles.builtin import builtin
from harness.suites.checks.profiles.rules import flat_limits

_USUAL = "1.3"  # what is newer is taken from its extension, which more drivers and headers have
_USES = {CooperativeMatrixUse.MatrixAKHR.value: "A", CooperativeMatrixUse.MatrixBKHR.value: "B"}
_SUBGROUP_OPS = {int(op) for op in Op if op.name.startswith("GroupNonUniform")}


class Needs:
    def __init__(self, fault: Fault) -> None:
        interface, dispatch = fault.interface, fault.dispatch
        self._ways = {name: ways for needs in ways_needed(interface) for name, ways in needs.items()}
        self._limits: dict[str, int] = {}
        self._conditions: dict[str, str] = {}
        self.limit(limits_needed(interface))
        ends = map(sum, zip(dispatch.base, dispatch.groups, strict=True))
        self.limit({f"maxComputeWorkGroupCount[{axis}]": end for axis, end in enumerate(ends)})
        for name in sorted({*layout_features(interface), *_undeclared(fault)}):
            self.feature(name)
        if size := dispatch.subgroup_size:
            self.condition(f"has_subgroup_size({size})", f"subgroups of {size}")
        elif dispatch.full_subgroups or interface.matrices:
            width = interface.local_size[0]
            self.condition(f"subgroups_divide({width})", f"subgroups that divide a local size of {width}")
        self._matrices(interface)

    def feature(self, name: str) -> None:
        self._ways[name] = ways_to(name)

    def limit(self, wanted: Mapping[str, int]) -> None:
        """Those that every device meets are left out."""
        promised = flat_limits(builtin()["minimum"])
        for name, value in wanted.items():
            if value > max(promised.get(name, 0), self._limits.get(name, 0)):
                self._limits[name] = value

    def condition(self, expression: str, what: str) -> None:
        self._conditions[what] = expression

    def _matrices(self, interface: Interface) -> None:
        numbers = {name: number for number, name in COMPONENT_TYPES.items()}
        for each in interface.matrices:
            if each.scope == Scope.Workgroup:
                self.feature("cooperativeMatrixWorkgroupScope")
                self.feature("cooperativeMatrixFlexibleDimensions")
            elif "SPV_NV_cooperative_matrix2" not in interface.requirements.extensions and each.dtype in numbers:
                shape = f"'{_USES.get(each.use, 'C')}', {each.rows}, {each.columns}"
                what = f"cooperative matrices of {each.rows}x{each.columns} {each.dtype} for {_USES.get(each.use, 'C')}"
                self.condition(f"has_matrix({shape}, (VkComponentTypeKHR){numbers[each.dtype]})", what)

    def statements(self) -> Iterator[str]:
        chosen = {name: _best(ways) for name, ways in self._ways.items()}
        providers = {ways[0].provider for ways in chosen.values()}
        version = max({"1.1", *providers} & set(VERSIONS))
        everything = Features(version, _ALL_EXTENSIONS | providers, (), lambda structure: ())
        yield f"choose_device(wanted, {_constant(max(version, _USUAL))});"
        yield f'need(properties.apiVersion >= {_constant(version)}, "Vulkan {version}");'
        for name in sorted(everything.extensions_for(ways[0] for ways in chosen.values())):
            yield f"need_extension({string(name)});"
        chained: dict[str, str] = {"Features": "features"}
        conditions = {}
        for name, ways in chosen.items():
            if ways[0].feature:
                what = " or ".join(way.feature for way in ways if way.feature)
                tests = " + ".join(_test(way, version, chained) for way in ways)
                conditions[what if what == name else f"{what} (for {name})"] = tests
        for structure, variable in list(chained.items())[1:]:
            type = FEATURE_STRUCTURES[structure][0]
            yield f"VkPhysicalDevice{structure} {variable} = {{.sType = {type}, .pNext = features.pNext}};"
            yield f"features.pNext = &{variable};"
        conditions |= {f"a {name} of {n}": f"properties.limits.{name} >= {n}u" for name, n in self._limits.items()}
        for what, expression in (conditions | self._conditions).items():
            yield f"need({expression}, {string(what)});"
        yield "create_device();"


_ALL_EXTENSIONS = {name for choices in DEPENDS.values() for choice in choices for name in choice.split()} - {*VERSIONS}


def _undeclared(fault: Fault) -> Iterator[str]:
    """The features that no capability stands for."""
    dispatch, module = fault.dispatch, read_module(fault.module)
    if dispatch.robust:
        yield "robustBufferAccess"
    if dispatch.subgroup_size or dispatch.varying_subgroups:
        yield "subgroupSizeControl"
    if dispatch.full_subgroups:
        yield "computeFullSubgroups"
    for each in module.declarations:
        if each.op == Op.Variable and each.operands[0] == StorageClass.Workgroup and each.operands[1:]:
            yield "shaderZeroInitializeWorkgroupMemory"
    for each in module.functions:
        if each.op in _SUBGROUP_OPS:
            value = module.definitions[each.operands[1]].type if each.op == Op.GroupNonUniformAllEqual else each.type
            kind = module.definitions[value]
            kind = module.definitions[kind.operands[0]] if kind.op == Op.TypeVector else kind
            if kind.op != Op.TypeBool and (kind.operands[0] < 32 or (kind.op, kind.operands[0]) == (Op.TypeInt, 64)):
                yield "shaderSubgroupExtendedTypes"


def _best(ways: list[Way]) -> list[Way]:
    """Those of one provider. Where it has several features, the module may use any, so all that exist are enabled."""

    def rank(way: Way) -> tuple[int, str]:
        if way.provider in VERSIONS:
            return (0 if way.provider <= _USUAL else 2), way.provider
        return (1 if re.match("VK_(KHR|EXT)_", way.provider) else 3), ""

    ways = [way for way in ways if not ways_to(way.feature) or any(way.provider in by for by in _holders(way).values())]
    provider = min(ways, key=rank).provider
    later = [way for way in ways if provider in VERSIONS and way in read_ways("1.2 1.3") and way.provider > provider]
    return [way for way in ways if way.provider == provider] + later


def _holders(way: Way) -> dict[str, list[str]]:
    """The structures that have its feature, each with its providers."""
    return {name: row[1].split() for name, row in FEATURE_STRUCTURES.items() if way.feature in row[2].split()}


def _constant(version: str) -> str:
    return "VK_API_VERSION_" + version.replace(".", "_")


def _test(way: Way, version: str, chained: dict[str, str]) -> str:
    """An expression that is 1 if the device has it. `chained` gains the structure that holds a feature."""
    if not way.feature:
        return f"(properties.apiVersion >= {_constant(way.provider)})"
    if way.feature in SUBGROUP_OPERATIONS:
        bit = re.sub("(?=[A-Z])", "_", way.feature.removeprefix("subgroup")).upper()
        return f"has_subgroup_operations(VK_SUBGROUP_FEATURE{bit}_BIT{'_NV' * (way.provider not in VERSIONS)})"
    if not (holders := _holders(way)):
        return f"float_controls().{way.feature}"
    # A version's own structure must not share a chain with those that it has taken in.
    whole = [name for name, by in holders.items() if re.fullmatch(r"Vulkan\d+Features", name) and by[0] <= version]
    structure = next(iter(whole or [name for name, by in holders.items() if way.provider in by]))
    variable = chained.setdefault(structure, f"features{len(chained)}")
    return f"ENABLE({variable}, {'features.' * (structure == 'Features')}{way.feature})"
