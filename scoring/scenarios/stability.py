"""The check that admits a scenario to the gate: does the baseline pass it steadily?"""

from collections.abc import Sequence
from statistics import median, stdev
from typing import Literal

from scoring.frozen import Frozen
from scoring.scorecard import Scorecard

STABILITY_RUNS = 5
MIN_MEDIAN = 50
MAX_SPREAD = 10
MIN_UNCAPPED_SHARE = 0.8


class Stability(Frozen):
    verdict: Literal["stable", "unstable", "too_few"]
    runs: int
    uncapped: int
    median: float | None = None
    spread: float | None = None
    """The standard deviation of the uncapped runs' scores."""
    reasons: tuple[str, ...] = ()


def check_stability(scorecards: Sequence[Scorecard | None]) -> Stability:
    """Judge one scenario's runs, with None for a run that ended in an error.

    Variation is measured among the uncapped runs. One cap in five is allowed, and would by itself
    put any limit on variation out of reach.
    """
    scored = [(card.score, card.caps) for card in scorecards if card and card.score is not None]
    clean = [score for score, caps in scored if not caps]
    runs, uncapped = len(scored), len(clean)
    if runs < STABILITY_RUNS:
        reason = f"Only {runs} of the {STABILITY_RUNS} runs needed were scored; run it again."
        return Stability(verdict="too_few", runs=runs, uncapped=uncapped, reasons=(reason,))

    middle = median(score for score, _ in scored)
    spread = stdev(clean) if uncapped > 1 else None
    reasons = []
    if middle < MIN_MEDIAN:
        reasons.append(f"The median score is {middle:g}; it must be at least {MIN_MEDIAN}.")
    if uncapped / runs < MIN_UNCAPPED_SHARE:
        reasons.append(f"{runs - uncapped} of {runs} runs were capped; at most one in five may be.")
    if spread is not None and spread > MAX_SPREAD:
        reasons.append(f"Scores vary by {spread:.1f} points (s.d.); the limit is {MAX_SPREAD}.")
    return Stability(
        verdict="unstable" if reasons else "stable",
        runs=runs,
        uncapped=uncapped,
        median=middle,
        spread=spread,
        reasons=tuple(reasons),
    )
