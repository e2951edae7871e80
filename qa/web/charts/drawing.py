"""Laying charts out. Positions are percentages, so a chart takes any width at one size of text."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any, ClassVar

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from calibration.rates import Rate
from qa.web.charts import markup
from qa.web.charts.data import Limit, Marker, Point, Series
from qa.web.charts.scale import Scale, Unit, spell

MOST_LABELS = 5
BAR_WIDTH = 0.72
MARKER_LABEL_ROOM = 9

Shape = dict[str, Any]


class _Drawing:
    template: ClassVar[str]

    def __str__(self) -> SafeString:
        return render_to_string(self.template, {"chart": self})


@dataclass(frozen=True)
class _Chart(_Drawing):
    title: str
    labels: Sequence[str]
    series: Sequence[Series]
    unit: Unit = "share"
    markers: Sequence[Marker] = ()
    limits: Sequence[Limit] = ()
    heading: str = "Period"
    """What the labels are, for the table."""
    small: bool = False

    def __post_init__(self) -> None:
        if any(len(series.points) != len(self.labels) for series in self.series):
            raise ValueError(f"{self.title}: each series needs one point for each label.")

    @cached_property
    def scale(self) -> Scale:
        return Scale.around([*self._extent(), *(limit.value for limit in self.limits)], self.unit)

    @property
    def is_empty(self) -> bool:
        return all(point.value is None for series in self.series for point in series.points)

    def ticks(self) -> list[Shape]:
        return [{"y": self.scale.y(at), "text": spell(at, self.unit)} for at in self.scale.ticks]

    def levels(self) -> list[Shape]:
        return [{"y": self.scale.y(limit.value)} for limit in self.limits]

    def shown_labels(self) -> list[Shape]:
        every = math.ceil(len(self.labels) / (3 if self.small else MOST_LABELS))
        indexes = range(len(self.labels) - 1, -1, -every)
        return [{"x": self._x(index + 0.5), "text": self.labels[index]} for index in indexes]

    def uprights(self) -> Iterator[Shape]:
        """Latest first. A marker keeps its line, but not its name, where two names would touch."""
        taken = math.inf
        for marker in sorted(self.markers, key=lambda marker: -marker.at):
            x = self._x(marker.at)
            if is_named := taken - x >= MARKER_LABEL_ROOM * max(1, len(marker.label[:12]) / 5):
                taken = x
            yield {"x": x, "marker": marker, "is_named": is_named}

    def rows(self) -> Iterator[Shape]:
        last = len(self.labels) - 1
        for index, label in enumerate(self.labels):
            yield {
                "label": label,
                "cells": markup.cells(self._worded(series.points[index]) for series in self.series),
                "markers": [item for item in self.markers if min(int(item.at), last) == index],
            }

    def _extent(self) -> Iterator[float]:
        raise NotImplementedError

    def _x(self, position: float) -> float:
        return round(100 * position / len(self.labels), 2)

    def _worded(self, point: Point) -> Point:
        if point.value is None:
            return Point(None, text="–")
        return point if point.text else replace(point, text=spell(point.value, self.unit))

    def _mark(self, series: Series, index: int, element: str, shape: Shape) -> SafeString:
        point = self._worded(series.points[index])
        tip = f"{self.labels[index]}, {series.name}: {point.text}"
        return markup.mark(element, tip, point.url, shape)


class LineChart(_Chart):
    """Lines, each inside the band of its intervals."""

    template = "charts/lines.html"

    def lines(self) -> Iterator[Shape]:
        for series in self.series:
            runs = [
                list(run)
                for is_gap, run in groupby(enumerate(series.points), lambda at: at[1].value is None)
                if not is_gap
            ]
            yield {
                "colour": series.colour,
                "paths": [self._path([(at, point.value) for at, point in run]) for run in runs],
                "bands": [self._band(run) for run in runs],
                "dots": [
                    self._mark(series, at, "circle", self._dot(at, p.value))
                    for at, p in enumerate(series.points)
                    if p.value is not None
                ],
            }

    def _dot(self, index: int, value: float) -> Shape:
        x, y = self._x(index + 0.5), self.scale.y(value)
        return {"class": "chart-dot", "cx": f"{x}%", "cy": f"{y}%", "r": "3"}

    def _band(self, run: Sequence[tuple[int, Point]]) -> str:
        # A point on its own still shows its interval, as a narrow column.
        spread = (-0.08, 0.08) if len(run) == 1 else (0,)
        edge = [(at + shift, point) for at, point in run for shift in spread]
        highs = [(at, point.high) for at, point in edge]
        return self._path(highs + [(at, point.low) for at, point in reversed(edge)])

    def _path(self, values: Sequence[tuple[float, float | None]]) -> str:
        return " ".join(
            f"{self._x(at + 0.5)},{self.scale.y(value)}"
            for at, value in values
            if value is not None
        )

    def _extent(self) -> Iterator[float]:
        for series in self.series:
            for point in series.points:
                yield from (at for at in (point.value, point.low, point.high) if at is not None)


class BarChart(_Chart):
    """One bar a label, with the series stacked from the bottom up."""

    template = "charts/bars.html"

    def bars(self) -> Iterator[SafeString]:
        width = min(self._x(BAR_WIDTH), 12)
        for index in range(len(self.labels)):
            base = 0.0
            for series in self.series:
                if value := series.points[index].value:
                    top = self.scale.y(base + value)
                    bar = {
                        "class": f"chart-bar chart-{series.colour}",
                        "x": f"{round(self._x(index + 0.5) - width / 2, 2)}%",
                        "y": f"{top}%",
                        "width": f"{width}%",
                        "height": f"{round(self.scale.y(base) - top, 2)}%",
                    }
                    yield self._mark(series, index, "rect", bar)
                    base += value

    def _extent(self) -> Iterator[float]:
        yield 0
        for index in range(len(self.labels)):
            yield sum(series.points[index].value or 0 for series in self.series)


@dataclass(frozen=True)
class Sparkline(_Drawing):
    """Tiny bars for a table's cell. The figures must stand in words beside it."""

    values: Sequence[float | None]
    template = "charts/sparkline.html"

    def bars(self) -> Iterator[SafeString]:
        tallest = max((value or 0 for value in self.values), default=0) or 1
        for index, value in enumerate(self.values):
            if value is not None:
                height = max(round(20 * value / tallest, 1), 1)
                yield markup.spark(index, 20 - height, height, is_zero=not value)


@dataclass(frozen=True)
class IntervalBar(_Drawing):
    """A rate and its interval on a line from 0 to `most`, to stand beside the same in words."""

    rate: Rate
    most: float = 1
    limit: float | None = None
    template = "charts/interval.html"

    def places(self) -> dict[str, float]:
        rate = self.rate
        shares = {"value": rate.value, "low": rate.low, "high": rate.high, "limit": self.limit}
        return {
            name: round(100 * min(share / self.most, 1), 1)
            for name, share in shares.items()
            if share is not None
        }


@dataclass(frozen=True)
class ChangeBar(_Drawing):
    """A rise or fall about zero, out to `most` each way, with the fall that is allowed."""

    change: float
    most: float
    allowance: float | None = None
    template = "charts/change.html"

    def places(self) -> dict[str, float]:
        width = round(50 * abs(self.change) / self.most, 2)
        found = {"x": 50 if self.change > 0 else 50 - width, "width": width}
        if self.allowance is not None:
            found["limit"] = round(50 - 50 * self.allowance / self.most, 2)
        return found
