"""What `mutate` and `trim` found, as `mutation.json` in their run's folder."""

from typing import Literal

from harness.store.records import Record

FILE = "mutation.json"

# All but the first and the last are the ways in which a fault can survive.
Fate = Literal["caught", "unnoticed", "no-difference", "not-reached", "not-planted"]


class PlantedFault(Record, frozen=True, kw_only=True):
    file: str  # the shader's source, or the file that it includes
    line: int | None  # None where the module has no debug information
    function: str
    kind: str
    change: str
    fate: Fate
    caught_by: str | None = None  # suite/name
    driver: str | None = None  # on which it was caught
    source: str = ""  # the text of its line, for one that survived


class Score(Record, frozen=True, kw_only=True):
    file: str
    possible: int  # all the faults that it could be given
    planted: int
    caught: int


class Trimmed(Record, frozen=True, kw_only=True):
    redundant: tuple[str, ...]  # suite/name
    share: float  # in percent, of what all tests cover
    kept: int
    kept_for_faults: int  # those of them that were added since no other caught a planted fault
    seconds_before: float  # the estimated times of the tests, summed
    seconds_after: float


class Mutation(Record, frozen=True, kw_only=True):
    format: int = 1
    origin: str
    seed: int
    full: bool
    wanted: int  # how many faults were to be planted; `faults` has fewer if the time ran out
    tests: int  # that passed and ran a shader, and so could catch one
    failing: tuple[str, ...]  # the tests that fail with no fault
    scores: tuple[Score, ...]
    faults: tuple[PlantedFault, ...]
    trimmed: Trimmed | None = None

    @property
    def planted(self) -> int:
        return sum(score.planted for score in self.scores)

    @property
    def caught(self) -> int:
        return sum(score.caught for score in self.scores)
