"""The judge against people on one criterion. Positive means that the call fails it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

from calibration.rates import TWO_SIDED_95, Rate, Sample

Cell = Literal["tp", "fp", "fn", "tn"]
HumanLabel = Literal["pass", "fail", "unsettled", "not_applicable"]
JudgeLabel = Literal["pass", "fail", "abstained"]

CELLS: tuple[Cell, ...] = ("tp", "fp", "fn", "tn")


class Pair(NamedTuple):
    """One call's final human label beside the judge's.

    `unsettled` is a label that is unsure or disputed. `abstained` is a judge error or a criterion
    that the judge could not check. `probability` is the chance the call had of being drawn.
    """

    human: HumanLabel
    judge: JudgeLabel
    probability: float = 1

    @property
    def cell(self) -> Cell | None:
        """Where the call counts, if anywhere. An unsettled label counts against the judge."""
        if self.human == "not_applicable" or self.judge == "abstained":
            return None
        if self.judge == "fail":
            return "tp" if self.human == "fail" else "fp"
        return "tn" if self.human == "pass" else "fn"


@dataclass(frozen=True)
class Confusion:
    tp: Sample = field(default_factory=Sample)
    fp: Sample = field(default_factory=Sample)
    fn: Sample = field(default_factory=Sample)
    tn: Sample = field(default_factory=Sample)
    heaviest_failed: float = 1
    """The largest weight that a call failed by the judge could have."""
    heaviest_passed: float = 1
    unsettled: int = 0
    abstained: int = 0
    not_applicable: int = 0

    @classmethod
    def of(cls, pairs: Iterable[Pair], *, lowest_probability: float = 1) -> Self:
        """`lowest_probability` is that of any call which could be drawn, labelled yet or not."""
        seen = Counter(pairs)
        cells: defaultdict[Cell | None, Sample] = defaultdict(Sample)
        for pair, count in seen.items():
            cells[pair.cell] += Sample.of(count, pair.probability)
        rarest = min((pair.probability for pair in seen), default=1)

        def heaviest(*among: Cell) -> float:
            drawn = (pair.probability for pair in seen if pair.cell in among)
            return 1 / min(lowest_probability, min(drawn, default=rarest))

        not_applicable = sum(n for pair, n in seen.items() if pair.human == "not_applicable")
        return cls(
            *(cells["tp"], cells["fp"], cells["fn"], cells["tn"]),
            heaviest_failed=heaviest("tp", "fp"),
            heaviest_passed=heaviest("fn", "tn"),
            unsettled=sum(n for pair, n in seen.items() if pair.human == "unsettled" and pair.cell),
            abstained=cells[None].count - not_applicable,
            not_applicable=not_applicable,
        )

    @property
    def labels(self) -> int:
        return self.failures + self.fp.count + self.tn.count

    @property
    def failures(self) -> int:
        return self.tp.count + self.fn.count

    def false_pass(self, alpha: float = TWO_SIDED_95) -> Rate:
        """The share of real failures that the judge passed."""
        return Rate.weighted(self.fn, self.tp, alpha, self.heaviest_passed, self.heaviest_failed)

    def recall(self, alpha: float = TWO_SIDED_95) -> Rate:
        return Rate.weighted(self.tp, self.fn, alpha, self.heaviest_failed, self.heaviest_passed)

    def precision(self, alpha: float = TWO_SIDED_95) -> Rate:
        return Rate.weighted(self.tp, self.fp, alpha, self.heaviest_failed, self.heaviest_failed)

    def agreement(self) -> Rate:
        return self._share_of_all(self.tp + self.tn, self.fp + self.fn)

    def failure_rate(self) -> Rate:
        """From audits, the corrected production failure rate: what people would have found."""
        return self._share_of_all(self.tp + self.fn, self.fp + self.tn)

    def judge_failure_rate(self) -> Rate:
        return self._share_of_all(self.tp + self.fp, self.fn + self.tn)

    def kappa(self) -> float | None:
        """Cohen's kappa. Undefined when people gave every call the same label."""
        if self.failures in (0, self.labels):
            return None
        return cohens_kappa(self.tp.weight, self.fp.weight, self.fn.weight, self.tn.weight)

    def _share_of_all(self, hits: Sample, others: Sample) -> Rate:
        heaviest = max(self.heaviest_failed, self.heaviest_passed)
        return Rate.weighted(hits, others, TWO_SIDED_95, heaviest, heaviest)


def cohens_kappa(both: float, first: float, second: float, neither: float) -> float | None:
    """From how many calls were failed by both raters, only the first, only the second, neither."""
    if not (first or second or (both and neither)):
        return None  # Chance alone would have agreed every time.
    by_chance = (both + first) * (first + neither) + (both + second) * (second + neither)
    return 2 * (both * neither - first * second) / by_chance
