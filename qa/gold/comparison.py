"""Two judge versions on the same labels, and one version against itself."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from calibration.confusion import Confusion, Pair
from calibration.gain import Gain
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
    mistakes: dict[int, tuple[bool, bool]]
    """Whether each version is wrong, on the settled calls that either gave a verdict on."""

    @property
    def fixed(self) -> list[int]:
        return [call for call, (was, now) in self.mistakes.items() if was > now]

    @property
    def broken(self) -> list[int]:
        return [call for call, (was, now) in self.mistakes.items() if was < now]

    @property
    def gain(self) -> Gain:
        return Gain(len(self.fixed), len(self.broken))

    @property
    def catches_less(self) -> bool:
        return self.measured.is_required and self.candidate.tp.count < self.current.tp.count


@dataclass(frozen=True)
class Balance:
    """All the criteria of one body of evidence together."""

    evidence: Evidence
    calls: int
    current_errors: int
    candidate_errors: int
    gain: Gain
    weakened: list[str]
    """The titles of the caps of which the candidate catches fewer failures."""

    @property
    def verdict(self) -> str:
        """Failures are rare, so a judge can cut its errors by keeping quiet. That is no gain.

        Reviews follow one judge's findings, so an equal judge that errs elsewhere looks better.
        """
        verdict = self.gain.verdict
        if verdict == "better" and self.weakened:
            return "traded"
        if verdict != "not_enough_evidence" and self.evidence == Evidence.REVIEW:
            return f"looks_{verdict}"
        return verdict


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
            settled = [
                (call, was, now)
                for call, was, now in rows
                if was.human in ("pass", "fail") and {was.judge, now.judge} != {"abstained"}
            ]
            sides.append(
                Side(
                    measured,
                    evidence,
                    current=Confusion.of((row[1] for row in rows), lowest_probability=lowest),
                    candidate=Confusion.of((row[2] for row in rows), lowest_probability=lowest),
                    mistakes={call: (_errs(was), _errs(now)) for call, was, now in settled},
                )
            )
    return sides


def balances(sides: Sequence[Side], tries: int) -> Iterator[Balance]:
    """The call is the unit, since one misreading may cost it several criteria."""
    for evidence in Evidence:
        before, after = Counter[int](), Counter[int]()
        own = [side for side in sides if side.evidence == evidence]
        for side in own:
            for call, (was, now) in side.mistakes.items():
                before[call] += was
                after[call] += now
        if before:
            gain = Gain(len(before - after), len(after - before), tries)
            weakened = [side.measured.criterion.title for side in own if side.catches_less]
            yield Balance(evidence, len(before), before.total(), after.total(), gain, weakened)


def self_agreement(judge: JudgeVersion, criteria: list[str]) -> dict[str, ReviewerAgreement]:
    """Between its two latest passes over the gold calls. Its own scorecards count as the first."""
    runs = judge.runs.filter(state="finished", is_shadow=False).values_list("pk", flat=True)[:2]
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


def _errs(pair: Pair) -> bool:
    return pair.human != pair.judge
