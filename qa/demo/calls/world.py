"""The invented customers, and what they can say."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any, Self

import yaml

from scoring.example import RUBRIC_FILE
from scoring.rubric import Rubric, load_rubric

WINDOW = timedelta(hours=2)
_HOURS = {8: "eight", 10: "ten", 12: "noon", 13: "one", 15: "three", 17: "five"}


@cache
def rubric() -> Rubric:
    return load_rubric(RUBRIC_FILE)


@cache
def book(name: str) -> dict[str, Any]:
    """`lines` or `world`."""
    loaded: dict[str, Any] = yaml.safe_load((files(__package__) / f"{name}.yaml").read_bytes())
    return loaded


@dataclass(frozen=True)
class Customer:
    id: int
    first: str
    last: str
    phone: str
    house: int
    road: str
    city: str

    @classmethod
    def invent(cls, random: Random) -> Self:
        world = book("world")
        return cls(
            id=random.randrange(40_000, 49_000),
            first=random.choice(world["first_names"]),
            last=random.choice(world["last_names"]),
            # 555-0100 to 555-0199 are set aside for fiction.
            phone=f"+1{random.choice((512, 512, 737, 254, 830))}55501{random.randrange(100):02}",
            house=random.randrange(100, 9000),
            road=random.choice(world["streets"]),
            city=random.choice(rubric().facts.service_area).text,
        )

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}"

    @property
    def street(self) -> str:
        return f"{self.house} {self.road}"

    def words(self) -> dict[str, str]:
        return {
            "first": self.first,
            "name": self.name,
            "spelled": "-".join(self.last.upper()),
            "phone": f"{self.phone[2:5]}-{self.phone[5:8]}-{self.phone[8:]}",
            "street": self.street,
            "city": self.city,
        }


def openings(after: datetime, random: Random, *, morning: bool, count: int = 3) -> list[datetime]:
    """Arrival windows on the weekdays that follow, one a day."""
    days = (after + timedelta(days=ahead) for ahead in range(1, 2 * count + 3))
    hours = (8, 10) if morning else (13, 15)
    return [
        day.replace(hour=random.choice(hours), minute=0, second=0, microsecond=0)
        for day in days
        if day.weekday() < 5
    ][:count]


def spoken_window(start: datetime) -> str:
    return f"{start:%A, %B} {start.day}, between {_HOURS[start.hour]} and {_HOURS[start.hour + 2]}"


def window(start: datetime) -> dict[str, str]:
    return {"start": start.isoformat(), "end": (start + WINDOW).isoformat()}
