"""What `harness probe` found."""

from dataclasses import dataclass

from harness.guest.protocol.devices import Described, Rate
from harness.store.records import Record


@dataclass(frozen=True, kw_only=True)
class ProbedDevice(Described):
    peak: tuple[Rate, ...] = ()


class ProcessorLimit(Record, frozen=True, kw_only=True):
    gflops: float
    method: str


class ProbeRecord(Record, frozen=True, kw_only=True):
    drivers: tuple[ProbedDevice, ...]
    processor_limit: ProcessorLimit | None

    @property
    def failed(self) -> bool:
        return any(rate.status == "failed" for device in self.drivers for rate in device.peak)
