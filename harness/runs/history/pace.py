"""Whether a time is beyond what earlier times, and the circumstances of each, lead one to expect."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

FACTOR = 3  # times as long as usual
_BEYOND_SPREAD = 1.5  # times as long as the slower ones among the earlier times
RECENT = 10  # earlier times that count


class Norm(NamedTuple):
    """What something takes, from one or more earlier times."""

    usual: float
    slow: float  # as slow as it has been, one outlier aside
    runs: int
    handicap: float  # how much slower the new run may be for its load and its cores alone

    @classmethod
    def of(cls, times: Sequence[float], handicaps: Sequence[float]) -> "Norm":
        """Oldest first. The last always counts as seen, so that a slowdown is told once."""
        times = times[-RECENT:]
        slow = max(times[-1], sorted(times)[-2 if len(times) > 4 else -1])
        return cls(statistics.median(times), slow, len(times), max(1.0, statistics.median(handicaps[-RECENT:])))

    def is_passed_by(self, seconds: float, floor: float, others: float) -> bool:
        """`floor` is the least loss in seconds that counts, and `others` how much slower everything else has become."""
        fair = seconds / max(self.handicap, others)
        return fair >= max(self.usual * FACTOR, self.usual + floor, self.slow * _BEYOND_SPREAD)
