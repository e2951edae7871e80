"""An assessment in plain words: what was decided, or what is still missing."""

from bisect import bisect_left

from calibration.acceptance import Assessment
from calibration.rates import Sample, upper_bound
from scoring.figures import counted, percent

_MOST_FAILURES = 1_000_000
_ORDINALS = ("first", "second", "third")
_WAITING = {
    "no_passes": (
        "The judge has not yet been seen to pass a good call, and a judge that fails every call "
        "never misses. Label some passing calls too."
    ),
    "unsettled_labels": (
        "A decision is due, but unsure or disputed labels count against the judge. "
        "Settle them first."
    ),
    "labels_withdrawn": (
        "Some of the failures behind the last decision have been withdrawn. Confirm more."
    ),
    "looks_used_up": (
        "Every planned decision has been made without showing the judge to be within today's "
        "limits, and more labels cannot accept it. Improve the judge, or waive this criterion."
    ),
}


def explain(assessment: Assessment) -> str:
    limits, look, confusion = assessment.limits, assessment.deciding_look, assessment.confusion
    false_pass = look.false_pass if look else assessment.false_pass
    precision = look.precision if look else confusion.precision()
    missed = f"missed {false_pass.count:,} of {counted(false_pass.total, 'failure')}"
    subject = "At the deciding look the judge had" if look else "The judge"
    limit = f"the {percent(limits.false_pass)} limit"
    match assessment.cause:
        case "within_limits":
            return (
                f"{subject} {missed}, so its false-pass rate is at most "
                f"{percent(false_pass.high)}, within {limit}."
            )
        case "too_many_misses":
            return (
                f"{subject} {missed}, so its false-pass rate is at least "
                f"{percent(false_pass.low)}, over {limit}.{_unsettled(assessment)}"
            )
        case "low_precision":
            return (
                f"People confirmed {precision.count:,} of the {counted(precision.total, 'call')} "
                f"that the judge failed: a precision of {precision.percent}, under the "
                f"{percent(limits.precision)} required.{_unsettled(assessment)}"
            )
        case "no_failures" if confusion.abstained and not confusion.labels:
            return (
                f"The judge gave no verdict on {counted(confusion.abstained, 'labelled call')}, "
                "so it cannot be measured. Use a judge that checks this criterion, or waive it."
            )
        case "no_failures" | "too_few_failures":
            return _progress(assessment) if assessment.remaining_looks else _shortfall(assessment)
        case cause:
            return _WAITING[cause]


def failures_needed(misses: int, *, limit: float, alpha: float) -> int:
    """The fewest confirmed failures among which this many misses would be within the limit."""

    def is_enough(caught: int) -> bool:
        return upper_bound(Sample.of(misses), Sample.of(caught), alpha=alpha) <= limit

    return misses + bisect_left(range(_MOST_FAILURES), True, key=is_enough)


def failures_wanted(assessment: Assessment) -> int | None:
    """How many more it takes to reach the first look that could accept the judge, if any could."""
    look = _earliest_look(assessment)
    is_open = assessment.status == "not_enough_evidence"
    return max(look - assessment.confusion.failures, 0) if look and is_open else None


def _needed(assessment: Assessment) -> int:
    misses, limit = assessment.confusion.fn.count, assessment.limits.false_pass
    return failures_needed(misses, limit=limit, alpha=assessment.alpha)


def _earliest_look(assessment: Assessment) -> int | None:
    needed = _needed(assessment)
    return next((size for size in assessment.remaining_looks if size >= needed), None)


def _progress(assessment: Assessment) -> str:
    confusion, looks = assessment.confusion, assessment.remaining_looks
    misses = confusion.fn.count
    sentence = (
        f"{confusion.failures} of the {looks[0]} confirmed failures needed for the "
        f"{_ORDINALS[len(assessment.looks)]} decision"
    )
    if confusion.failures:
        sentence += f", {counted(misses, 'miss', 'misses') if misses else 'no miss'} so far"
    if (earliest := _earliest_look(assessment)) is None:
        sentence += (
            f". No planned decision is large enough to show {percent(assessment.limits.false_pass)}"
            f", which would take {_needed(assessment):,}"
        )
    elif earliest != looks[0]:
        sentence += f". The earliest that the judge can be accepted is at {earliest}"
    return f"{sentence}.{_unsettled(assessment)}"


def _shortfall(assessment: Assessment) -> str:
    confusion, limit = assessment.confusion, assessment.limits.false_pass
    needed = _needed(assessment)
    if not confusion.failures:
        return (
            f"No confirmed failure yet. It takes {needed}, with no miss, to show {percent(limit)}."
        )
    remedy = (
        f"It takes {needed:,} failures with no further miss."
        if needed > confusion.failures
        else "Label more of the calls that the judge passed."
    )
    return (
        f"The judge missed {confusion.fn.count:,} of {counted(confusion.failures, 'failure')}, so "
        f"its false-pass rate could be as high as {percent(assessment.false_pass.high)}, over the "
        f"{percent(limit)} limit. {remedy}"
    )


def _unsettled(assessment: Assessment) -> str:
    if not (count := assessment.confusion.unsettled):
        return ""
    return f" This counts {counted(count, 'unsettled label')} against the judge."
