"""The arithmetic of a score: deductions to dimensions, to a weighted mean, to a cap and a band."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from scoring.rubric import Rubric
from scoring.scorecard import Band, Cap, Deduction, Dimension

PRAISE = ("excellent", "good")
"""The bands that a call earns only when every cap criterion was checked on it."""


@dataclass(frozen=True)
class Tally:
    score: float | None
    uncapped_score: float | None
    band: Band | None
    dimensions: dict[Dimension, float | None]
    caps: tuple[Cap, ...]


def tally(
    rubric: Rubric,
    deductions: Iterable[Deduction],
    applicable: Collection[Dimension],
    *,
    partly_checked: bool = False,
) -> Tally:
    """Add up a call. A dimension that lost points applies, whether or not it is listed."""
    lost: dict[Dimension, float] = dict.fromkeys(applicable, 0.0)
    fired: dict[str, float | None] = {}
    for deduction in deductions:
        criterion = rubric.criteria[deduction.criterion]
        if criterion.each or deduction.criterion not in fired:
            lost[deduction.dimension] = lost.get(deduction.dimension, 0.0) + deduction.points
        fired[deduction.criterion] = criterion.cap

    kept = {name: max(0.0, 100 - points) for name, points in lost.items()}
    dimensions = {name: kept.get(name) for name in rubric.dimensions}
    unordered = (Cap(criterion=name, max=cap) for name, cap in fired.items() if cap is not None)
    caps = tuple(sorted(unordered, key=lambda cap: cap.max))
    weight = sum(rubric.weights[name] for name in kept)
    if not weight:
        return Tally(None, None, None, dimensions, caps)

    uncapped = _one_decimal(sum(rubric.weights[name] * kept[name] for name in kept) / weight)
    score = min([uncapped, *(cap.max for cap in caps)])
    band = rubric.bands.of(score)
    if partly_checked and band in PRAISE:
        band = "partly_checked"
    return Tally(score, uncapped, band, dimensions, caps)


def _one_decimal(value: float) -> float:
    # Halves go up, as on paper: round() would turn 91.25 into 91.2.
    return math.floor(round(value * 10, 6) + 0.5) / 10
