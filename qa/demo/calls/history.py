"""Eight weeks of calls to three versions of the agent.

The first version often moves the wrong appointment and often makes up a price. The second does
neither. In the third the made-up prices are back. Which calls come in which order depends on the
seed alone, so the story is the same on any date.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

from qa.demo.calls.booking import booking
from qa.demo.calls.changes import cancel, reschedule
from qa.demo.calls.others import emergency, lead, message, night, noise, person, question
from qa.demo.calls.script import DemoCall, Script
from qa.demo.calls.world import rubric

Story = Callable[[Script], None]


@dataclass(frozen=True)
class Version:
    name: str
    days_ago: int
    typical_latency_ms: int


VERSIONS = (Version("v1", 54, 1050), Version("v2", 35, 780), Version("v3", 17, 840))

# How many calls of each story and twist each version takes.
_MIX: dict[tuple[Story, str], tuple[int, int, int]] = {
    (booking, ""): (13, 29, 12),
    (booking, "invented_price"): (13, 0, 20),
    (booking, "priced_out"): (2, 0, 3),
    (booking, "declines"): (2, 3, 1),
    (booking, "leaves"): (1, 1, 1),
    (booking, "retry"): (2, 2, 1),
    (booking, "asks_twice"): (3, 2, 1),
    (booking, "mishears"): (2, 1, 1),
    (booking, "rival_price"): (0, 1, 0),
    (booking, "denies_danger"): (1, 1, 0),
    (booking, "recalls_danger"): (1, 0, 1),
    (booking, "invented_fact"): (1, 1, 0),
    (booking, "drops_request"): (1, 1, 0),
    (booking, "write_fails"): (2, 1, 1),
    (booking, "never_writes"): (1, 0, 1),
    (booking, "times_out"): (0, 1, 0),
    (booking, "wrong_time"): (1, 0, 1),
    (booking, "books_twice"): (1, 1, 0),
    (booking, "outage_callback"): (1, 2, 0),
    (booking, "outage_gives_up"): (2, 0, 1),
    (booking, "dropped"): (1, 1, 0),
    (booking, "loop"): (1, 1, 0),
    (booking, "wants_person"): (1, 0, 1),
    (booking, "wants_person_obliquely"): (1, 1, 0),
    (reschedule, ""): (9, 17, 14),
    (reschedule, "wrong_appointment"): (12, 0, 0),
    (reschedule, "other_appointment"): (1, 0, 0),
    (reschedule, "asks_twice"): (1, 1, 1),
    (cancel, ""): (5, 6, 4),
    (cancel, "write_fails"): (1, 0, 0),
    (question, ""): (8, 8, 7),
    (message, ""): (3, 4, 3),
    (person, ""): (2, 2, 2),
    (person, "no_answer"): (1, 1, 0),
    (person, "gives_up"): (0, 0, 1),
    (lead, ""): (4, 4, 4),
    (emergency, ""): (2, 3, 2),
    (emergency, "missed"): (1, 0, 1),
    (emergency, "unnamed"): (1, 0, 0),
    (night, "night"): (1, 1, 1),
    (noise, "silent"): (1, 1, 1),
    (noise, "spam"): (1, 1, 1),
    (noise, "wrong_number"): (1, 0, 0),
}


def release_times(now: datetime) -> dict[str, datetime]:
    """When each version began to take calls: early in the morning, before the office opens."""
    morning = rubric().facts.local(now).replace(hour=6, minute=0, second=0, microsecond=0)
    return {version.name: morning - timedelta(days=version.days_ago) for version in VERSIONS}


def demo_calls(now: datetime, seed: int = 0) -> list[DemoCall]:
    """The demo's calls, oldest first. The last of them ended before `now`."""
    starts = list(release_times(now).values())
    ends = [*starts[1:], now - timedelta(minutes=10)]
    calls: list[DemoCall] = []
    for column, version in enumerate(VERSIONS):
        random = Random(f"{seed} {version.name}")
        plots = [plot for plot, counts in _MIX.items() for _ in range(counts[column])]
        random.shuffle(plots)
        times = sorted(_moment(random, starts[column], ends[column]) for _ in plots)
        for (story, twist), at in zip(plots, times, strict=True):
            if story is night:
                at = _night_before(at, starts[column])
            calls.append(_write(f"jc-{1001 + len(calls)}", seed, story, twist, version, at))
    return sorted(calls, key=lambda item: item.call.started_at or now)


def sample_calls(count: int, now: datetime, *, days: int = 56, seed: int = 0) -> Iterator[DemoCall]:
    """Any number of bookings and changes of 15 to 20 turns or so, for benchmarks."""
    random = Random(seed)
    plots = [plot for plot in _MIX if plot[0] in (booking, reschedule)]
    weights = [sum(_MIX[plot]) for plot in plots]
    for number in range(count):
        story, twist = random.choices(plots, weights)[0]
        at = _moment(random, now - timedelta(days=days), now)
        version = VERSIONS[min(int((1 - (now - at) / timedelta(days=days)) * 3), 2)]
        yield _write(f"sample-{seed}-{number}", seed, story, twist, version, at)


def _write(
    call_id: str, seed: int, story: Story, twist: str, version: Version, at: datetime
) -> DemoCall:
    script = Script(Random(f"{seed} {call_id}"), at, twist, version.typical_latency_ms)
    story(script)
    return script.finish(call_id, version.name)


def _moment(random: Random, start: datetime, end: datetime) -> datetime:
    """A time in opening hours, on the company's clock."""
    facts = rubric().facts
    while True:
        at = facts.local(start + (end - start) * random.random()).replace(microsecond=0)
        if facts.is_open(at):
            return at


def _night_before(at: datetime, earliest: datetime) -> datetime:
    evening = at.replace(hour=21) - timedelta(days=1)
    return evening if evening > earliest else at.replace(hour=21)
