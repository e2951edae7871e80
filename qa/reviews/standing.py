"""The standing verdict: on each criterion the ruling, else the review or audit, else the machine.

This is the only place that weighs people's decisions against each other and against a scorecard.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from qa.calls.models import Call, Deduction, Scorecard
from qa.calls.standing import Decided, Source, StandingDeduction, StandingVerdict, credited
from qa.reviews.models import Finding, Mark, Ruling
from qa.reviews.work import Work
from scoring import scorecard as plain
from scoring.rubric import Rubric
from scoring.tally import Tally, tally

READ_BY_A_PERSON = ("task", "accuracy", "conversation")
"""The dimensions that apply to a call with no score of the machine's, once a person has read it."""


class _Word(NamedTuple):
    """The last word on one criterion."""

    decided: Decided | None
    deductions: list[StandingDeduction]


def standing_verdict(scorecard: Scorecard, work: Work) -> StandingVerdict:
    rubric = scorecard.rubric_version.rubric
    words = _Weighing(scorecard, rubric, work).words()
    decided = {name: word.decided for name, word in words.items() if word.decided}
    deductions = [deduction for word in words.values() for deduction in word.deductions]
    settled = {name for name, each in decided.items() if each.label != "unsure"}
    unchecked = tuple(name for name in scorecard.unchecked if name not in settled)
    partly_checked = any(name in rubric.cap_criteria for name in unchecked)
    applicable = _applicable(scorecard, work, has_faults=bool(deductions))
    total = _tally(rubric, deductions, applicable, partly_checked=partly_checked)
    return StandingVerdict(
        score=total.score,
        band=total.band,
        partly_checked=partly_checked,
        dimensions=total.dimensions,
        caps=total.caps,
        deductions=tuple(deductions),
        unchecked=unchecked,
        decided=decided,
        decided_at=work.decided_at,
    )


def unreviewed_caps(scorecard: Scorecard, work: Work) -> set[str]:
    """Caps that the machine or an auditor found, and that no review or ruling has answered."""
    caps = scorecard.rubric_version.rubric.cap_criteria
    seen = {finding.criterion for finding in work.findings}
    confirmed = {each.criterion for each in work.findings if each.decision == "confirmed"}
    machines = {cap["criterion"] for cap in scorecard.caps} - seen
    auditors = {mark.criterion for mark in work.unreviewed_marks if mark.label == "fail"}
    return (machines | auditors - confirmed).intersection(caps).difference(work.rulings)


def deductions_meant(findings: Sequence[Finding], scorecard: Scorecard) -> list[Deduction | None]:
    """Each finding's deduction on this scorecard. After rescoring, the one that cites the same."""
    free = {deduction.pk: deduction for deduction in scorecard.cited_deductions}

    def take(finding: Finding) -> Deduction | None:
        if (then := finding.deduction) is None:
            return None
        cited = (then.criterion, then.step, finding.turns, finding.tool_calls)
        alike = (
            pk
            for pk, now in free.items()
            if cited
            == (now.criterion, now.step, sorted(now.turn_numbers), sorted(now.tool_call_numbers))
        )
        return free.pop(then.pk if then.pk in free else next(alike, 0), None)

    return [take(finding) for finding in findings]


class _Weighing:
    def __init__(self, scorecard: Scorecard, rubric: Rubric, work: Work) -> None:
        self.rubric, self.work = rubric, work
        self.machine = [deduction.to_plain() for deduction in scorecard.cited_deductions]
        meant = deductions_meant(work.findings, scorecard)
        self.findings = list(zip(work.findings, meant, strict=True))
        self.unreviewed = work.unreviewed_marks

    def words(self) -> dict[str, _Word]:
        """In the scorecard's order, and only on criteria that its rubric has."""
        work = self.work
        named = [each.criterion for each in self.machine]
        named += [each.criterion for each in work.findings]
        named += [*(each.criterion for each in work.marks), *work.rulings]
        known = [name for name in dict.fromkeys(named) if name in self.rubric.criteria]
        return {name: self._word(name) for name in known}

    def _word(self, name: str) -> _Word:
        found = [credited(each, "machine") for each in self.machine if each.criterion == name]
        machine = _Word(None, found)
        word = self._reviewed(name, machine) or self._audited(name, machine) or machine
        ruling = self.work.rulings.get(name)
        return self._ruled(ruling, word.deductions or found) if ruling else word

    def _reviewed(self, name: str, machine: _Word) -> _Word | None:
        """None where the review says nothing, or a later audit has found a fault that it lacks."""
        if (review := self.work.review) is None:
            return None
        findings = [pair for pair in self.findings if pair[0].criterion == name]
        decisions = {finding.decision for finding, _ in findings}
        if "confirmed" not in decisions and _failing(self.unreviewed, name):
            return None
        if not findings:
            # The review started out with the audit's faults, so one that it lacks was removed.
            removed = _failing(self.work.marks, name)
            return _Word(_decided("pass", "review", review.created_at), []) if removed else None
        if decisions == {"unsure"}:
            return machine._replace(decided=_decided("unsure", "review", review.created_at))
        kept = [
            credited(
                now.to_plain() if now else self._carried(finding),
                "review" if finding.decision == "confirmed" else "machine",
            )
            for finding, now in findings
            if finding.decision != "rejected"
        ]
        return _Word(_decided(label_of(decisions), "review", review.created_at), kept)

    def _audited(self, name: str, machine: _Word) -> _Word | None:
        """A fault stands unless every auditor passes it."""
        marks = [mark for mark in self.work.marks if mark.criterion == name]
        if not marks:
            return None
        labels = {mark.label for mark in marks}
        label = marks[0].label if len(labels) == 1 else "unsure"
        decided = _decided(label, "audit", max(mark.audit.created_at for mark in marks))
        if failing := _failing(marks, name):
            turns = {turn for mark in failing for turn in mark.turns}
            own = self._deduction(name, "Marked in a blind audit.", turns)
            return _Word(
                decided, _crediting(machine.deductions, "audit") or [credited(own, "audit")]
            )
        return _Word(decided, [] if label == "pass" else machine.deductions)

    def _ruled(self, ruling: Ruling, found: list[StandingDeduction]) -> _Word:
        decided = _decided(ruling.label, "ruling", ruling.created_at)
        if ruling.label != Ruling.Label.FAIL:
            return _Word(decided, [])
        own = self._deduction(ruling.criterion, ruling.note or "Ruled a fault.", ruling.turns)
        return _Word(decided, _crediting(found, "ruling") or [credited(own, "ruling")])

    def _carried(self, finding: Finding) -> plain.Deduction:
        """A finding that this scorecard does not hold: added, or found by an earlier one."""
        kept: dict[str, object] = {"tool_calls": tuple(finding.tool_calls)}
        if then := finding.deduction:
            kept |= {"source": then.source, "quote": then.quote, "step": then.step}
        deduction = self._deduction(finding.criterion, finding.reason, finding.turns)
        return deduction.model_copy(update=kept)

    def _deduction(self, name: str, reason: str, turns: Iterable[int]) -> plain.Deduction:
        return self.rubric.deduction(name, source="judge", reason=reason, turns=sorted(turns))


def label_of(decisions: Collection[str]) -> str:
    """A review's word on a criterion, from its findings. One that is confirmed fails it."""
    return "fail" if "confirmed" in decisions else "unsure" if "unsure" in decisions else "pass"


def _decided(label: str, source: Source, at: datetime) -> Decided:
    return Decided.model_validate({"label": label, "source": source, "at": at})


def _failing(marks: Iterable[Mark], name: str) -> list[Mark]:
    return [mark for mark in marks if mark.criterion == name and mark.label == Mark.Label.FAIL]


def _crediting(deductions: Iterable[StandingDeduction], source: Source) -> list[StandingDeduction]:
    return [deduction.model_copy(update={"decided_by": source}) for deduction in deductions]


def _applicable(scorecard: Scorecard, work: Work, *, has_faults: bool) -> set[plain.Dimension]:
    if scorecard.status == Call.Status.SCORED:
        return {name for name, value in scorecard.dimensions.items() if value is not None}
    found = {deduction.dimension for deduction in scorecard.cited_deductions}
    # Spam has nothing to score. A call that the judge failed on, or could not read, has.
    was_unjudged = scorecard.status == Call.Status.INCOMPLETE or scorecard.unchecked or found
    was_read = work.review or work.marks
    return found.union(READ_BY_A_PERSON) if was_read and (was_unjudged or has_faults) else set()


def _tally(
    rubric: Rubric,
    deductions: Sequence[plain.Deduction],
    applicable: Collection[plain.Dimension],
    *,
    partly_checked: bool,
) -> Tally:
    """A small fault in a dimension that did not apply would bring it in, and raise a low score."""
    whole = tally(rubric, deductions, applicable, partly_checked=partly_checked)
    within = [deduction for deduction in deductions if deduction.dimension in applicable]
    without = tally(rubric, within, applicable, partly_checked=partly_checked)
    if without.score is None or (whole.score or 0) > without.score:
        return replace(whole, score=without.score, band=without.band)
    return whole
