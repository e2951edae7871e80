"""A judge's record against people, from plain counts."""

from calibration.confusion import Confusion
from calibration.rates import Sample


def confusion_of(*, tp: int = 0, fp: int = 0, fn: int = 0, tn: int = 0) -> Confusion:
    return Confusion(Sample.of(tp), Sample.of(fp), Sample.of(fn), Sample.of(tn))
