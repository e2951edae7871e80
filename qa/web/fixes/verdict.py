"""A fix's comparison as its page shows it: four rates and a chart, each opening to its calls."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.urls import reverse

from calibration.rates import Rate
from qa.fixes.models import Comparison, Fix, Observation
from qa.fixes.verdicts import is_provisional, may_count_again, why_counting_ended
from qa.web.charts import Limit, LineChart, Marker, Point, Series
from qa.web.charts.data import Colour

FEWEST_IN_A_STEP = 10
MOST_STEPS = 16


@dataclass(frozen=True)
class Measure:
    key: str
    name: str
    colour: Colour
    holds: Callable[[Observation], bool]

    def rate(self, calls: Sequence[Observation]) -> Rate:
        return Rate.of(sum(map(self.holds, calls)), len(calls))


MEASURES = (
    Measure("failed", "This failure", "blue", lambda call: call.failed),
    Measure("any", "Overall failures", "grey", lambda call: call.failed or call.other_failure),
)


def verdict_context(fix: Fix, comparison: Comparison) -> dict[str, Any]:
    counted = list(comparison.observations.all())
    before = [call for call in counted if not call.is_after]
    after = [call for call in counted if call.is_after]
    url = reverse("fixes:counted", args=[fix.pk])
    return {
        "comparison": comparison,
        "result": comparison.verification,
        "is_provisional": is_provisional(fix, comparison),
        "ended_because": why_counting_ended(fix, comparison),
        "may_count_again": may_count_again(fix, comparison),
        "rates": [
            (f"{measure.name}, {side}", measure.rate(calls), _link(url, calls, measure))
            for measure in MEASURES
            for side, calls in (("before", before), ("after", after))
        ],
        "chart": _chart(comparison, before, after, url),
    }


def _chart(
    comparison: Comparison, before: list[Observation], after: list[Observation], url: str
) -> LineChart:
    """Steps hold like numbers of calls, not of days: a quiet week would be all noise."""
    size = max(FEWEST_IN_A_STEP, math.ceil((len(before) + len(after)) / MOST_STEPS))
    earlier, later = _steps(before, size), _steps(after, size)
    steps, result = earlier + later, comparison.verification
    markers = [Marker(len(earlier), "Deployed")]
    moments = {"Verified": result.verified_at}
    if result.verdict != "verified":
        moments[Fix.Result(result.verdict).label] = result.decided_at
    markers += [
        Marker(len(earlier) + len(later) * (number - 0.5) / len(after), label)
        for label, number in moments.items()
        if number
    ]
    series = [
        Series(measure.name, [_point(measure, step, url) for step in steps], measure.colour)
        for measure in reversed(MEASURES)
    ]
    return LineChart(
        "Failures before and after the fix",
        [f"{step[0].placed_at.day} {step[0].placed_at:%b}" for step in steps],
        series,
        markers=markers,
        limits=[Limit(result.before.rate, "Old rate")] if result.before.rate else [],
        heading="Calls from",
    )


def _steps(calls: list[Observation], size: int) -> list[list[Observation]]:
    count = max(1, len(calls) // size) if calls else 0
    return [calls[len(calls) * n // count : len(calls) * (n + 1) // count] for n in range(count)]


def _point(measure: Measure, calls: Sequence[Observation], url: str) -> Point:
    rate, link = measure.rate(calls), _link(url, calls, measure)
    # One band is readable, and two are mud. The table has both intervals.
    is_target = measure is MEASURES[0]
    return Point.of_rate(rate, link) if is_target else Point(rate.value, text=str(rate), url=link)


def _link(url: str, calls: Sequence[Observation], measure: Measure) -> str:
    return f"{url}?first={calls[0].pk}&last={calls[-1].pk}&only={measure.key}" if calls else url
