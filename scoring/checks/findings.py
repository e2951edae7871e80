"""Findings as checks report them, before the rubric gives them points."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Literal

from scoring.groups import grouped
from scoring.rubric import Rubric
from scoring.scorecard import Basis, Deduction, Gap, RecordName

MAX_REASONS = 3


@dataclass(frozen=True)
class Finding:
    criterion: str
    reason: str
    turns: tuple[int, ...] = ()
    tool_calls: tuple[int, ...] = ()
    record: RecordName | None = None
    source: Literal["record", "judge"] = "record"
    quote: str = ""
    step: str = ""
    times: int = 1
    basis: Basis | None = None


@dataclass
class Findings:
    """What the checks found on one call, and the criteria that they could not decide."""

    found: list[Finding] = field(default_factory=list)
    gaps: dict[str, Gap] = field(default_factory=dict)

    def leave(self, gap: Gap, *criteria: str) -> None:
        """Mark criteria unchecked. The first cause given for each is the one that is shown."""
        self.gaps = dict.fromkeys(criteria, gap) | self.gaps

    def of(self, criterion: str) -> list[Finding]:
        return [finding for finding in self.found if finding.criterion == criterion]

    def deductions(self, rubric: Rubric) -> list[Deduction]:
        """In the rubric's order. A criterion that it leaves out is switched off."""
        groups = grouped(dict.fromkeys(self.found), lambda finding: finding.criterion)
        return [
            rubric.deduction(**vars(finding))
            for name, criterion in rubric.criteria.items()
            if name in groups
            for finding in (groups[name] if criterion.each else [_merged(groups[name])])
        ]


def _merged(group: list[Finding]) -> Finding:
    """A criterion that costs once is one finding, with the evidence of every occurrence."""
    reasons = list(dict.fromkeys(finding.reason for finding in group))
    if len(reasons) > MAX_REASONS:
        reasons[MAX_REASONS:] = [f"And {len(reasons) - MAX_REASONS} more."]
    return replace(
        group[0],
        reason=" ".join(reasons),
        turns=_union(finding.turns for finding in group),
        tool_calls=_union(finding.tool_calls for finding in group),
        times=1,
    )


def _union(groups: Iterable[tuple[int, ...]]) -> tuple[int, ...]:
    return tuple(sorted(set(chain.from_iterable(groups))))
