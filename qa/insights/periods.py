"""Stretches of whole days, and their division into the steps of a chart."""

import math
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Self

MOST_DAILY_STEPS = 31
MOST_STEPS = 26


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    zone: tzinfo = field(default=UTC, compare=False)

    @classmethod
    def ending(cls, last: date, *, days: int, zone: tzinfo = UTC) -> Self:
        return cls(date.fromordinal(max(1, last.toordinal() - days + 1)), last, zone)

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def __str__(self) -> str:
        start, end = (f"{day.day} {day:%b}" for day in (self.first, self.last))
        if self.first == self.last:
            return start
        if self.days > 31:
            return f"{start} {self.first.year} – {end} {self.last.year}"
        return f"{self.first.day if self.first.month == self.last.month else start} – {end}"

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def moments(self) -> tuple[datetime, datetime]:
        """For a `__range` filter."""
        start = datetime.combine(self.first, time.min, self.zone)
        # Where clocks go back at midnight, the day ends with the second 23:59.
        return start, datetime.combine(self.last, time.max.replace(fold=1), self.zone)

    @property
    def step_days(self) -> int:
        return 1 if self.days <= MOST_DAILY_STEPS else 7 * math.ceil(self.days / 7 / MOST_STEPS)

    def steps(self) -> list["Period"]:
        """Days or whole weeks, counted back from the end so that the latest is complete."""
        ends = (self.last - timedelta(days=back) for back in range(0, self.days, self.step_days))
        whole = [Period.ending(end, days=self.step_days, zone=self.zone) for end in ends]
        return [replace(step, first=max(step.first, self.first)) for step in reversed(whole)]

    def place(self, day: date) -> float:
        """Where the middle of a day falls among the steps: 0 to 1 is the first of them."""
        steps = math.ceil(self.days / self.step_days)
        return steps - ((self.last - day).days + 0.5) / self.step_days
