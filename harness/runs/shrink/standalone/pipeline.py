"""The descriptor sets, the pipeline and the dispatch itself."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from harness.guest.module.entries import entry_points, used_variables
from harness.guest.protocol.capture import Descriptor
from harness.runs.shrink.standalone.arrays import block_array, value_text
from harness.runs.shrink.standalone.c_text import braces, comment, enumerant, string, structure
from harness.runs.shrink.standalone.draft import Draft
from harness.runs.shrink.standalone.fault import CannotWrite, Fault

_MOST_SETS = 32  # c/pipeline.c has room for these
_STAGE = "VK_SHADER_STAGE_COMPUTE_BIT"


def whole_descriptors(fault: Fault) -> tuple[Descriptor, ...]:
    """Those of the module's bindings. An element that the program left empty repeats another, since none may be."""
    entry = next(
        each for each in entry_points(fault.module) if (each.name, each.stage) == (fault.dispatch.entry, "compute")
    )
    used, whole = used_variables(fault.module, entry._replace(listed=())), {}
    for binding in fault.interface.bindings:
        place = (binding.set, binding.binding)
        given = {each.element: each for each in fault.dispatch.descriptors if (each.set, each.binding) == place}
        if not given and binding.variable in used and fault.dispatch.end != "compiling":
            raise CannotWrite(f"nothing is bound to {binding}")
        for element in range(max(binding.count, max(given) + 1)) if given else ():
            whole[*place, element] = replace(given.get(element, given[min(given)]), element=element)
    return tuple(whole.values())


def set_statements(draft: Draft) -> Iterator[str]:
    fault = draft.fault
    bindings = {(each.set, each.binding): (each.descriptor, each.count) for each in fault.interface.bindings}
    bindings |= {(each.set, each.binding): (each.type, each.element + 1) for each in fault.dispatch.descriptors}
    if any(type == "ACCELERATION_STRUCTURE_KHR" for type, _ in bindings.values()):
        raise CannotWrite("it has an acceleration structure")
    if (sets := max((number + 1 for number, _ in bindings), default=0)) > _MOST_SETS:
        raise CannotWrite(f"it has more than {_MOST_SETS} descriptor sets")
    for wanted in range(sets):
        rows = [
            braces(binding, enumerant("DESCRIPTOR_TYPE", type), count, _STAGE, "NULL")
            for (number, binding), (type, count) in bindings.items()
            if number == wanted
        ]
        if rows:
            name = f"bindings{wanted}"
            draft.arrays.append(
                "\n".join(
                    [f"static const VkDescriptorSetLayoutBinding {name}[] = {{", *(f"    {row}," for row in rows), "};"]
                )
            )
        yield f"add_set(COUNT({name}), {name});" if rows else "add_set(0, NULL);"


def dispatch_statements(draft: Draft) -> Iterator[str]:
    dispatch, interface = draft.fault.dispatch, draft.fault.interface
    full = dispatch.full_subgroups or (interface.matrices and interface.requirements.version < (1, 6))
    flags = {"REQUIRE_FULL_SUBGROUPS": full, "ALLOW_VARYING_SUBGROUP_SIZE": dispatch.varying_subgroups}
    if dispatch.subgroup_size:
        type = "VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO"
        members = braces(type, "NULL", dispatch.subgroup_size)
        yield f"VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups = {members};"
    if specialized := _add_constants(draft):
        yield "VkSpecializationInfo specialization = {COUNT(constant_map), constant_map, sizeof constants, constants};"
    stage = structure(
        "VkPipelineShaderStageCreateInfo",
        pNext=dispatch.subgroup_size and "&subgroups",
        flags=" | ".join(f"VK_PIPELINE_SHADER_STAGE_CREATE_{name}_BIT" for name, on in flags.items() if on),
        pName=string(dispatch.entry),
        pSpecializationInfo=specialized and "&specialization",
    )
    size = -(-interface.push.size // 4) * 4
    yield f"bind_pipeline({size}, {'VK_PIPELINE_CREATE_DISPATCH_BASE' if any(dispatch.base) else 0}, {stage});"
    if dispatch.end == "compiling":
        return
    if size:
        draft.add_array(
            "push", bytes.fromhex(dispatch.push).ljust(size, b"\0")[:size], partial(block_array, block=interface.push)
        )
        yield f"vkCmdPushConstants(commands, layout, {_STAGE}, 0, {size}, push);"
    numbers = ", ".join(map(str, (*dispatch.base, *dispatch.groups) if any(dispatch.base) else dispatch.groups))
    yield f"vkCmdDispatch{'Base' * any(dispatch.base)}(commands, {numbers});"
    yield "submit();"


def _add_constants(draft: Draft) -> bool:
    """Each specialization constant gets eight bytes, whatever its size."""
    given = draft.fault.constants
    known = {each.id: each for each in draft.fault.interface.constants if each.id in given}
    values, entries = [], []
    for index, (id, each) in enumerate(sorted(known.items())):
        text = f"{each.name or 'constant'} = {value_text(given[id], each.type.dtype)}"
        values.append(f"    0x{int.from_bytes(given[id][:8], 'little'):08x}, {comment(f'{id}: {text}')}")
        entries.append(braces(id, 8 * index, each.type.size))
    if known:
        draft.held["constants"] = b"".join(given[id][:8].ljust(8, b"\0") for id in sorted(known))
        rows = ("    " + ", ".join(entries[at : at + 7]) + "," for at in range(0, len(entries), 7))
        draft.arrays.append("\n".join(["static uint64_t constants[] = {", *values, "};"]))
        draft.arrays.append("\n".join(["static const VkSpecializationMapEntry constant_map[] = {", *rows, "};"]))
    return bool(known)
