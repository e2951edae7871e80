"""One judge version measured on each criterion, with each body of evidence kept apart."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

from django.db.models import Min

from calibration import report
from calibration.acceptance import Assessment, Limits, Look, Status, assess, assess_once
from calibration.confusion import Confusion, Pair
from calibration.explanation import explain, failures_wanted
from qa.agents.acceptance import limits_of, required_criteria
from qa.agents.models import Agent, JudgeVersion
from qa.agents.wordings import meanings
from qa.calls.models import Call
from qa.gold import pairs
from qa.gold.models import Evidence, FrozenLook, GoldLabel
from qa.gold.pairs import NOT_JUDGED, Gold, Labelled, Outcome
from scoring.figures import counted
from scoring.rubric import Criterion, Rubric

DESCRIPTIVE = (
    "These labels are not a random sample, and the judge's misses seldom reach a review, so they "
    "can neither accept nor reject it."
)


@dataclass
class Body:
    """The labels of one criterion in one body of evidence."""

    evidence: Evidence
    limits: Limits
    lowest_probability: float = 1
    frozen: list[Look] = field(default_factory=list)
    pairs: dict[int, Pair] = field(default_factory=dict)
    """By call."""
    labels: Counter[Labelled] = field(default_factory=Counter)
    held_out: int = 0
    """Labels on calls that may have shaped this judge version."""
    stale: int = 0

    @cached_property
    def assessment(self) -> Assessment:
        if self.evidence == Evidence.REVIEW:
            seen = assess_once(Confusion.of(self._pairs), self.limits)
            return replace(seen, status="not_enough_evidence")
        seen = assess(
            self._pairs, self.limits, looks=self.frozen, lowest_probability=self.lowest_probability
        )
        if seen.status == "accepted" and self._abstentions_could_hide_misses(seen.alpha):
            return replace(seen, status="not_enough_evidence")
        return seen

    @property
    def status(self) -> Status:
        return self.assessment.status

    @property
    def sentence(self) -> str:
        if self.evidence == Evidence.REVIEW:
            return DESCRIPTIVE
        if self.status != "accepted" and self.assessment.cause == "within_limits":
            return (
                f"The judge gave no verdict on {counted(self.unjudged_failures, 'failure')}. Were "
                "those misses, it would not be shown to be within the limit. Run it on them, or "
                "confirm more failures."
            )
        if self.status == "not_enough_evidence" and self.unjudged_failures:
            unjudged = counted(self.unjudged_failures, "other failure")
            if self.assessment.confusion.labels:
                return f"{explain(self.assessment)} The judge gave no verdict on {unjudged}."
        return explain(self.assessment)

    @cached_property
    def unjudged_failures(self) -> int:
        return sum(
            count
            for pair, count in Counter(self._pairs).items()
            if pair.judge == "abstained" and pair.human in ("fail", "unsettled")
        )

    @property
    def revealed(self) -> int:
        return sum(count for label, count in self.labels.items() if label.revealed)

    @property
    def constructed(self) -> int:
        return sum(count for label, count in self.labels.items() if label.constructed)

    @property
    def adjudicated(self) -> int:
        ruled = GoldLabel.Origin.ADJUDICATION
        return sum(count for label, count in self.labels.items() if label.origin == ruled)

    def figures(self) -> dict[str, object]:
        return report.figures(self.assessment) | {
            "explanation": self.sentence,
            "evidence": self.evidence.value,
            "held_out": self.held_out,
            "stale": self.stale,
            "revealed": self.revealed,
            "constructed": self.constructed,
        }

    @cached_property
    def _pairs(self) -> list[Pair]:
        """In the order in which the calls arrived, which for audits is that of the draw."""
        return [self.pairs[call] for call in sorted(self.pairs)]

    def _abstentions_could_hide_misses(self, alpha: float) -> bool:
        """Otherwise a judge could be accepted by keeping quiet on the hard failures."""
        if not self.unjudged_failures:
            return False
        at_worst = Confusion.of(
            (p._replace(judge="pass") if p.judge == "abstained" else p for p in self._pairs),
            lowest_probability=self.lowest_probability,
        )
        return (at_worst.false_pass(alpha).high or 0) > self.limits.false_pass


@dataclass(frozen=True)
class Measured:
    """One criterion."""

    name: str
    criterion: Criterion
    is_required: bool
    bodies: dict[str, Body]

    @cached_property
    def leading(self) -> Body:
        """The body that decides the status or, until one does, the nearest to deciding it."""
        counting = [self.bodies[Evidence.AUDIT], self.bodies[Evidence.CHALLENGE]]
        for status in ("rejected", "accepted"):
            for body in counting:
                if body.status == status:
                    return body
        if labelled := [body for body in counting if body.pairs]:
            return max(labelled, key=lambda body: body.assessment.confusion.failures)
        reviews = self.bodies[Evidence.REVIEW]
        return reviews if reviews.pairs else counting[0]

    @property
    def status(self) -> Status:
        return self.leading.status

    @property
    def status_words(self) -> str:
        on_challenge = self.status == "accepted" and self.leading.evidence == Evidence.CHALLENGE
        return "accepted on challenge set" if on_challenge else self.status.replace("_", " ")

    @cached_property
    def failures_wanted(self) -> int | None:
        """In the challenge set, which is the quick way to a decision. None if more cannot help."""
        is_open = self.status == "not_enough_evidence"
        return failures_wanted(self.bodies[Evidence.CHALLENGE].assessment) if is_open else None

    @property
    def has_labels(self) -> bool:
        return any(body.pairs or body.held_out or body.stale for body in self.bodies.values())

    @property
    def stale(self) -> int:
        return sum(body.stale for body in self.bodies.values())

    def figures(self) -> dict[str, object]:
        return self.leading.figures() | {
            "required": self.is_required,
            "by_evidence": {str(name): body.figures() for name, body in self.bodies.items()},
        }


@dataclass(frozen=True)
class Calibration:
    judge: JudgeVersion
    rubric: Rubric
    criteria: dict[str, Measured]
    """Cap criteria first. One that records decide is here only if it has labels."""
    gold: dict[int, Gold]
    audit_labels: dict[Labelled, set[int]]
    """Of every split, for figures about the agent rather than the judge."""
    outcomes: dict[int, Outcome]
    lowest_probability: float
    not_judged: int
    """Labelled calls that this version has neither scored nor been run on."""

    @property
    def required(self) -> list[Measured]:
        return [each for each in self.criteria.values() if each.is_required]

    @property
    def unfitness(self) -> str:
        """A judge that seldom answers makes no mistakes to count, and is no better for it."""
        statuses = [self.outcomes[call].status for call in self.gold.keys() & self.outcomes.keys()]
        failed = statuses.count(Call.Status.INCOMPLETE)
        if failed < 3 or failed * 2 <= len(statuses):
            return ""
        return (
            f"This judge is unfit: it gave no usable verdict on {failed:,} of {len(statuses):,} "
            "gold calls. Each says why. Mend that and run it again, or choose a stronger model."
        )

    def figures(self) -> dict[str, object]:
        return {each.name: each.figures() for each in self.required}


def measure(judge: JudgeVersion) -> Calibration:
    """Measure a judge version, and freeze any look that is due: to see one is to take it."""
    agent, rubric = judge.agent, pairs.rubric_of(judge).rubric
    # Labels first: one that is given meanwhile then never lacks its call.
    standing = pairs.standing_labels(agent)
    gold, outcomes = pairs.gold_calls(agent), pairs.outcomes(judge)
    # A version that had not judged a call before it expired never can, through no fault of its own.
    lost = {call for call, facts in gold.items() if facts.expired_at} - outcomes.keys()
    labels = {
        said: calls - lost for said, calls in standing.items() if said.criterion in rubric.criteria
    }
    valid, limits = meanings(agent, rubric), limits_of(agent, rubric)
    audits = {said: calls for said, calls in labels.items() if said.evidence == Evidence.AUDIT}
    audited = set().union(*audits.values()).intersection(gold)
    lowest = min([lowest_waiting_probability(agent), *(gold[call].probability for call in audited)])

    bodies: dict[str, dict[str, Body]] = defaultdict(dict)
    for name in rubric.criteria:
        for evidence in Evidence:
            drawn_with = lowest if evidence == Evidence.AUDIT else 1
            bodies[name][evidence] = Body(evidence, limits[name], drawn_with)
    for look in judge.looks.filter(criterion__in=rubric.criteria):
        bodies[look.criterion][look.evidence].frozen.append(Look.model_validate(look.figures))
    held_out = {call for call, facts in gold.items() if facts.may_have_shaped(judge)}
    alike: dict[tuple[Outcome, float], set[int]] = defaultdict(set)
    for call in gold.keys() - held_out:
        alike[outcomes.get(call, NOT_JUDGED), gold[call].probability].add(call)
    for said, calls in labels.items():
        body = bodies[said.criterion][said.evidence]
        if said.wording not in valid[said.criterion]:
            body.stale += len(calls)
            continue
        body.held_out += len(calls & held_out)
        for (outcome, probability), judged_so in alike.items():
            if counting := calls & judged_so:
                body.pairs.update(dict.fromkeys(counting, said.pair(outcome, probability)))
                body.labels[said] += len(counting)

    required = required_criteria(rubric)
    measured = [
        Measured(name, criterion, name in required, bodies[name])
        for name, criterion in rubric.criteria.items()
    ]
    measured.sort(key=lambda each: (not each.is_required, each.criterion.cap is None))
    shown = {each.name: each for each in measured if each.criterion.needs_judge or each.has_labels}
    current = {
        said: calls & audited
        for said, calls in audits.items()
        if said.wording in valid[said.criterion]
    }
    not_judged = len(set().union(*labels.values()).difference(outcomes))
    calibration = Calibration(judge, rubric, shown, gold, current, outcomes, lowest, not_judged)
    _freeze_looks(calibration)
    return calibration


def lowest_waiting_probability(agent: Agent) -> float:
    """Draws that still wait for their label belong to the sample too."""
    waiting = agent.calls.filter(audits_due__gt=0).aggregate(lowest=Min("audit_probability"))
    return waiting["lowest"] or 1


def _freeze_looks(calibration: Calibration) -> None:
    FrozenLook.objects.bulk_create(
        (
            FrozenLook(
                judge=calibration.judge,
                criterion=each.name,
                evidence=body.evidence,
                failures=look.failures,
                figures=look.model_dump(mode="json"),
            )
            for each in calibration.criteria.values()
            for body in each.bodies.values()
            for look in body.assessment.looks[len(body.frozen) :]
        ),
        ignore_conflicts=True,
    )
