"""For each such check: the part that notes what a module offers to vary, and the part that varies it."""

from collections.abc import Callable
from typing import NamedTuple

from ..work import Part, Work
from . import precision, subgroups


class Variation(NamedTuple):
    survey: Callable[[Work], Part]
    vary: Callable[[Work, str], Part]  # it gets the setting


VARIATIONS = {
    "subgroups": Variation(subgroups.Survey, subgroups.vary),
    "precision": Variation(precision.Survey, precision.vary),
}
