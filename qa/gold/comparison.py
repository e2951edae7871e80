"""Two judge versions on the same labels, and one version against itself."""

from dataclasses import dataclass

from calibration.confusion import Confusion, Pair
from calibration.reviewers import ReviewerAgreement, reviewer_agreement
from qa.agents.models import JudgeVersion
from qa.gold.measurement import Calibration, Measured
from qa.gold.models import Evidence
from qa.gold.pairs import run_outcomes, scorecard_outcomes


@dataclass(frozen=True)
class Side:
    """One criterion in one body of evidence, on the calls that both versions may be tested on."""

    measured: Measured
    evidence: Evidence
    current: Confusion
    candidate: Confusion
    fixed: list[int]
    broken: list[int]


def compare(current: Calibration, candidate: Calibration) -> list[Side]:
    """A call that either version has not been run on is left out for both."""
    judged = current.outcomes.keys() & candidate.outcomes.keys()
    sides = []
    for name, measured in candidate.criteria.items():
        for evidence in Evidence if name in current.criteria else ():
            body = measured.bodies[evidence]
            before = current.criteria[name].bodies[evidence].pairs
            both = sorted(judged.intersection(before, body.pairs))
            rows = [(call, before[call], body.pairs[call]) for call in both]
            if not rows:
                continue
            lowest = body.lowest_probability
            settled = [row for row in rows if row[1].human in ("pass", "fail")]
            sides.append(
                Side(
                    measured,
                    evidence,
                    current=Confusion.of((row[1] for row in rows), lowest_probability=lowest),
                    candidate=Confusion.of((row[2] for row in rows), lowest_probability=lowest),
                    fixed=[call for call, was, now in settled if _right(now) > _right(was)],
                    broken=[call for call, was, now in settled if _right(now) < _right(was)],
                )
            )
    return sides


def self_agreement(judge: JudgeVersion, criteria: list[str]) -> dict[str, ReviewerAgreement]:
    """Between its two latest passes over the gold calls. Its own scorecards count as the first."""
    runs = judge.runs.filter(state="finished").values_list("pk", flat=True)[:2]
    passes = [run_outcomes(pk) for pk in runs]
    if len(passes) == 1:
        passes.append(scorecard_outcomes(judge))
    if not passes:
        return {}
    one, other = passes
    found = {}
    for name in criteria:
        said = [(one[call].on(name), other[call].on(name)) for call in one.keys() & other.keys()]
        if both := [(a == "fail", b == "fail") for a, b in said if "abstained" not in (a, b)]:
            found[name] = reviewer_agreement(both)
    return found


def _right(pair: Pair) -> bool:
    return pair.human == pair.judge
