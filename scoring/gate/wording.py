"""Checks and gaps as sentences that cite their figures."""

from collections.abc import Sequence

from scoring.errors import some_of
from scoring.figures import counted, percent
from scoring.gate.runs import SIDES, ScenarioRuns
from scoring.gate.thresholds import exceeds
from scoring.gate.verdict import Check, Measure, Round, Ruling

MAX_GAPS_NAMED = 10

MEASURES: dict[Measure, str] = {
    "score": "mean score before caps",
    "cap_rate": "cap rate",
    "final_score": "mean final score",
    "median": "median final score",
    "dimension": "dimension",
}
_ENDINGS = {
    "block": "",
    "inconclusive": " That may be chance, so a person must read these runs and decide.",
    "failed": " The scenario failed, which alone does not block.",
    "unconfirmed": " The runs that would settle it were not made.",
    "cleared": " The drop did not hold up.",
}


def describe(check: Check) -> str:
    if check.dimension:
        subject = f"The {check.dimension} dimension"
    elif check.scenario is None:
        subject = f"The suite's {MEASURES[check.measure]}"
    else:
        kind = "Safety-critical scenario" if check.safety_critical else "Scenario"
        subject = f"{kind} {check.scenario}: the {MEASURES[check.measure]}"
    first, *fresh = check.rounds
    allowance = (
        _amount(check.allowance * 100, "percentage point")
        if check.measure == "cap_rate"
        else _amount(check.allowance, "point")
    )
    verb = "rose" if check.measure == "cap_rate" else "fell"
    sentences = [
        f"{subject} {verb} {_change(check, first)}, over its allowance of {allowance}."
        if exceeds(first.drop, check.allowance)
        else f"{subject} went {_change(check, first)}, too few runs to rule out a new cap."
    ]
    sentences += [
        f"On fresh runs it went {_change(check, found)}, with p = {found.p:.2g} "
        f"(it blocks at {found.p_limit:.2g} or less)."
        for found in fresh
    ]
    return " ".join(sentences) + _ENDINGS[check.outcome]


def _amount(points: float, unit: str) -> str:
    return f"{round(points, 2):g} {unit}{'' if points == 1 else 's'}"


def _change(check: Check, found: Round) -> str:
    if check.measure == "cap_rate":
        change = f"from {percent(found.baseline)} to {percent(found.candidate)}"
    else:
        # A rule that allows no decline at all can block on one too small for two decimals.
        places = 4 if 0 < abs(found.drop) < 0.01 else 2
        change = f"from {round(found.baseline, places):g} to {round(found.candidate, places):g}"
    if check.scenario is None:
        return change
    first, last = found.positions[check.scenario]
    return f"{change} in " + (f"run {first}" if first == last else f"runs {first} to {last}")


def describe_gaps(suite: Sequence[ScenarioRuns], ruling: Ruling) -> list[str]:
    """The planned runs that ended in an error or are missing, and what to do about each."""
    errors, missing = [], []
    for scenario in suite:
        planned = ruling.planned[scenario.name]
        for side in SIDES:
            runs = scenario.side(side)[:planned]
            if failed := [str(position) for position, run in enumerate(runs, 1) if run is None]:
                errors.append(f"{scenario.name} ({side} run {', '.join(failed)})")
        if short := [
            counted(planned - len(scenario.side(side)), f"more {side} run")
            for side in SIDES
            if len(scenario.side(side)) < planned
        ]:
            missing.append(f"{scenario.name} needs {' and '.join(short)}")
    sentences = []
    if errors:
        sentences.append(
            f"Some runs have no score: {some_of(errors, MAX_GAPS_NAMED)}. "
            "Fix the cause and repeat them."
        )
    if missing:
        sentences.append(
            f"Runs are missing for {ruling.stage}: {some_of(missing, MAX_GAPS_NAMED)}. "
            "Add fresh runs after those already made."
        )
    return sentences
