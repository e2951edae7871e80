"""Stretches of whole days (UTC), and their division into the steps of a chart."""

import math
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Self

MOST_DAILY_STEPS = 31
MOST_STEPS = 26


@dataclass(frozen=True)
class Period:
    first: date
    last: date

    @classmethod
    def ending(cls, last: date, *, days: int) -> Self:
        return cls(date.fromordinal(max(1, last.toordinal() - days + 1)), last)

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def __str__(self) -> str:
        start, end = (f"{day.day} {day:%b}" for day in (self.first, self.last))
        if self.first == self.last:
            return start
        if self.days > 31 or self.first.year != self.last.year:
            return f"{start} {self.first.year} – {end} {self.last.year}"
        return f"{self.first.day if self.first.month == self.last.month else start} – {end}"

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def moments(self) -> tuple[datetime, datetime]:
        """For a `__range` filter."""
        return datetime.combine(self.first, time.min, UTC), datetime.combine(
            self.last, time.max, UTC
        )

    @property
    def step_days(self) -> int:
        return 1 if self.days <= MOST_DAILY_STEPS else 7 * math.ceil(self.days / 7 / MOST_STEPS)

    def steps(self) -> list["Period"]:
        """Days or whole weeks, counted back from the end so that the latest is complete."""
        ends = (self.last - timedelta(days=back) for back in range(0, self.days, self.step_days))
        whole = [Period.ending(end, days=self.step_days) for end in ends]
        return [Period(max(step.first, self.first), step.last) for step in reversed(whole)]

    def place(self, day: date) -> float:
        """Where the middle of a day falls among the steps: 0 to 1 is the first of them."""
        steps = math.ceil(self.days / self.step_days)
        return steps - ((self.last - day).days + 0.5) / self.step_days
