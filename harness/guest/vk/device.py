"""A logical device with one queue, and its buffers."""

import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any, Literal

import vulkan as vk

from ..module.interface import Interface
from .adapter import Adapter, Link, adapters
from .capabilities import needed_extensions
from .errors import Unsupported

_LOCAL, _CACHED = vk.VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, vk.VK_MEMORY_PROPERTY_HOST_CACHED_BIT
_MAPPABLE = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
# For each place, the memory properties to try in turn.
_PLACES = {"host": (_MAPPABLE | _CACHED, _MAPPABLE), "device": (_LOCAL | _MAPPABLE | _CACHED, _LOCAL, 0)}
_USAGE = (
    vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
    | vk.VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
    | vk.VK_BUFFER_USAGE_TRANSFER_SRC_BIT
    | vk.VK_BUFFER_USAGE_TRANSFER_DST_BIT
)

# The package lacks both bits.
ADDRESSED = 0x20000  # VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT
_ADDRESSED_MEMORY = 2  # VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT
STATISTICS = "VK_KHR_pipeline_executable_properties"

Place = Literal["host", "device"]
Command = Callable[[Any], None]  # records itself into a command buffer


class Device:
    def __init__(self, adapter: Adapter, extensions: frozenset[str]) -> None:
        self.adapter, chain = adapter, None
        for structure, enabled in adapter.features.to_enable(extensions):
            chain = Link(structure.type, len(structure.members), chain)
            chain.words[0 : len(structure.members)] = [int(name in enabled) for name in structure.members]
        if STATISTICS in extensions:  # the tables hold only the features that a module can need
            chain = Link(vk.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, 1, chain)
            chain.words[0] = 1
        families = vk.vkGetPhysicalDeviceQueueFamilyProperties(adapter.handle)
        computing = [index for index, each in enumerate(families) if each.queueFlags & vk.VK_QUEUE_COMPUTE_BIT]
        drawing = [index for index in computing if families[index].queueFlags & vk.VK_QUEUE_GRAPHICS_BIT]
        family, self.draws = (drawing or computing)[0], bool(drawing)
        # A structure that is nested by value keeps its arrays alive only while it has a name of its own.
        queue = vk.VkDeviceQueueCreateInfo(queueFamilyIndex=family, pQueuePriorities=[1.0])
        info = vk.VkDeviceCreateInfo(
            pNext=vk.ffi.cast("void*", chain and chain.memory),
            pQueueCreateInfos=[queue],
            ppEnabledExtensionNames=sorted(extensions),
        )
        self.handle = vk.vkCreateDevice(adapter.handle, info, None)
        self.memory = vk.vkGetPhysicalDeviceMemoryProperties(adapter.handle)
        self._queue = vk.vkGetDeviceQueue(self.handle, family, 0)
        self._pool = vk.vkCreateCommandPool(self.handle, vk.VkCommandPoolCreateInfo(queueFamilyIndex=family), None)
        allocation = vk.VkCommandBufferAllocateInfo(commandPool=self._pool, commandBufferCount=1)
        self._commands = vk.vkAllocateCommandBuffers(self.handle, allocation)

    def create(self, owner: ExitStack, kind: str, info: Any) -> Any:
        """Call vkCreate<kind>, and leave vkDestroy<kind> to the owner."""
        handle = getattr(vk, f"vkCreate{kind}")(self.handle, info, None)
        owner.callback(getattr(vk, f"vkDestroy{kind}"), self.handle, handle, None)
        return handle

    def allocate(self, owner: ExitStack, needs: Any, place: Place, *, addressed: bool = False) -> tuple[Any, bool]:
        """Memory that meets the requirements, and whether it can be mapped."""
        flags, index = next(
            (wanted, index)
            for wanted in _PLACES[place]
            for index in range(self.memory.memoryTypeCount)
            if needs.memoryTypeBits >> index & 1 and self.memory.memoryTypes[index].propertyFlags & wanted == wanted
        )
        more = vk.VkMemoryAllocateFlagsInfo(flags=_ADDRESSED_MEMORY) if addressed else None
        info = vk.VkMemoryAllocateInfo(pNext=more, allocationSize=needs.size, memoryTypeIndex=index)
        memory = vk.vkAllocateMemory(self.handle, info, None)
        owner.callback(vk.vkFreeMemory, self.handle, memory, None)
        return memory, bool(flags & _MAPPABLE)

    def function(self, signature: str, *names: str) -> Any:
        """The first of these commands that the device has. The `vulkan` package lacks the newer ones."""
        found = (vk.lib.vkGetDeviceProcAddr(self.handle, name.encode()) for name in names)
        return vk.ffi.cast(signature, next(filter(None, found)))

    def run(self, *commands: Command) -> float:
        """Run the commands in turn, each seeing what the last wrote. Returns the seconds from submission to the end."""
        buffer = self._commands[0]
        vk.vkResetCommandPool(self.handle, self._pool, 0)
        vk.vkBeginCommandBuffer(buffer, vk.VkCommandBufferBeginInfo())
        access = vk.VK_ACCESS_MEMORY_READ_BIT | vk.VK_ACCESS_MEMORY_WRITE_BIT
        barrier = vk.VkMemoryBarrier(srcAccessMask=access, dstAccessMask=access | vk.VK_ACCESS_HOST_READ_BIT)
        stages = vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
        for command in commands:
            command(buffer)
            vk.vkCmdPipelineBarrier(
                buffer, stages, stages | vk.VK_PIPELINE_STAGE_HOST_BIT, 0, 1, [barrier], 0, None, 0, None
            )
        vk.vkEndCommandBuffer(buffer)
        submission = vk.VkSubmitInfo(pCommandBuffers=[buffer])
        start = time.perf_counter()
        vk.vkQueueSubmit(self._queue, 1, [submission], vk.ffi.NULL)
        vk.vkQueueWaitIdle(self._queue)
        return time.perf_counter() - start


class Devices:
    """An adapter's logical devices. A module gets one with just the extensions that it needs, whatever ran before."""

    def __init__(self, adapter: Adapter, *always: str) -> None:
        self.adapter, self._always = adapter, always
        self._made: dict[frozenset[str], Device] = {}

    def suited_to(self, *interfaces: Interface, extensions: Iterable[str] = ()) -> Device:
        features = self.adapter.features
        wanted = frozenset(filter(features.has, ["VK_KHR_portability_subset"]))  # Vulkan demands it where it exists
        wanted |= {*self._always, *extensions}
        for interface in interfaces:
            wanted |= needed_extensions(features, interface)
        if wanted not in self._made:
            self._made[wanted] = Device(self.adapter, wanted)
        if not self._made[wanted].draws and any(each.stage != "compute" for each in interfaces):
            raise Unsupported("the driver lacks a queue that can draw")
        return self._made[wanted]


def open_devices(*always: str) -> Devices:
    """Those of the best visible adapter, of which a test root has one. `always` are extensions for each device."""
    found = adapters()
    if not found:
        raise SystemExit("no Vulkan device is visible")
    return Devices(found[0], *always)


class Buffer:
    def __init__(self, device: Device, owner: ExitStack, size: int, place: Place, usage: int = 0) -> None:
        """`usage` is what it is for besides storage, uniforms and transfers."""
        self.device, self.size, self._usage = device, size, _USAGE | usage
        self.handle = device.create(owner, "Buffer", vk.VkBufferCreateInfo(size=size, usage=self._usage & ~ADDRESSED))
        needs = vk.vkGetBufferMemoryRequirements(device.handle, self.handle)
        self._memory, mappable = device.allocate(owner, needs, place, addressed=bool(usage & ADDRESSED))
        vk.vkBindBufferMemory(device.handle, self.handle, self._memory, 0)
        self._mapped = vk.vkMapMemory(device.handle, self._memory, 0, size, 0) if mappable else None

    def address(self, owner: ExitStack, offset: int, size: int) -> int:
        """Of a part of it. That becomes a buffer of its own in the same memory, so that a check knows where it ends."""
        part = self.device.create(owner, "Buffer", vk.VkBufferCreateInfo(size=size, usage=self._usage))
        vk.vkBindBufferMemory(self.device.handle, part, self._memory, offset)
        names = ("vkGetBufferDeviceAddress", "vkGetBufferDeviceAddressKHR")
        ask, info = self.device.function("uint64_t(*)(void*, void*)", *names), vk.VkBufferDeviceAddressInfo(buffer=part)
        return int(ask(self.device.handle, vk.ffi.addressof(info)))

    def copy_to(self, target: "Buffer") -> Command:
        region = vk.VkBufferCopy(size=self.size)
        return lambda commands: vk.vkCmdCopyBuffer(commands, self.handle, target.handle, 1, [region])

    def write(self, data: bytes) -> None:
        """Replace the whole content."""
        if self._mapped is not None:
            self._mapped[:] = data
            return
        with ExitStack() as owner:
            staging = Buffer(self.device, owner, self.size, "host")
            staging.write(data)
            self.device.run(staging.copy_to(self))

    def read(self) -> bytes:
        if self._mapped is not None:
            return bytes(self._mapped)
        with ExitStack() as owner:
            staging = Buffer(self.device, owner, self.size, "host")
            self.device.run(self.copy_to(staging))
            return staging.read()
