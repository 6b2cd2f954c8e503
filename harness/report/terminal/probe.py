"""Drivers side by side, and their rates in vkpeak's line format."""

from collections.abc import Iterator, Sequence

from harness.store.probe_record import ProbedDevice, ProbeRecord, ProcessorLimit


def probe_lines(record: ProbeRecord) -> Iterator[str]:
    yield from _table_lines(record.drivers)
    for device in record.drivers:
        if device.peak:
            yield from _rate_lines(device, record.processor_limit)


def _table_lines(devices: Sequence[ProbedDevice]) -> Iterator[str]:
    rows = {
        "": [device.name for device in devices],
        "device": [device.device for device in devices],
        "kind": [device.kind for device in devices],
        "version": [device.version for device in devices],
        "Vulkan": [device.api_version for device in devices],
        "subgroup size": [str(device.subgroup_size) for device in devices],
        **{name: [str(device.limits[name]) for device in devices] for name in devices[0].limits},
        **{name: ["yes" if device.features[name] else "-" for device in devices] for name in devices[0].features},
    }
    for shape in sorted({shape for device in devices for shape in device.matrix_shapes}):
        rows[f"matrix {shape}"] = ["yes" if shape in device.matrix_shapes else "-" for device in devices]
    cells = [[name, *values] for name, values in rows.items()]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def _rate_lines(device: ProbedDevice, limit: ProcessorLimit | None) -> Iterator[str]:
    yield f"\n{'device':<12} = {device.device} [{device.name}]"
    for rate in device.peak:
        result = f"{rate.status} ({rate.reason})" if rate.value is None else f"{rate.value:.2f} {rate.unit}"
        yield f"{rate.name:<12} = {result}"
    fp32 = [rate.value for rate in device.peak if rate.name.startswith("fp32") and rate.value]
    if limit and fp32 and device.kind == "cpu":
        share = 100 * max(fp32) / limit.gflops
        yield f"fp32 reaches {share:.1f}% of the processor's limit of {limit.gflops:.0f} GFLOPS ({limit.method})"
