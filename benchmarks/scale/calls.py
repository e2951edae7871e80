"""Seeded, varied calls of exactly 20 turns: the demo's bookings and changes, with their faults."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from random import Random
from typing import Any

from qa.demo.calls import sample_calls

TURNS = 20
DAYS = 90
CONVERSATIONS = 20_000
SECONDS_A_TURN = 4

# Asked after the caller's first words, to bring a shorter call up to length.
INTAKE = (
    ("How did you hear about us?", ("A neighbor mentioned you.", "I saw one of your vans.")),
    ("Is this a house or an apartment?", ("A house.", "It's a duplex, the left side.")),
    ("Do you own the home, or rent it?", ("We own it.", "Renting, but the landlord knows.")),
    ("Are there pets we should know about?", ("One old beagle.", "No, none.", "Two cats.")),
    ("Is there somewhere to park a van?", ("The driveway is fine.", "On the street, yes.")),
    ("Is there a gate at the property?", ("No gate.", "There is, but we leave it open.")),
)
LAST_WORDS = {"caller": ("Bye now.", "Okay, bye.", "Take care."), "agent": ("Goodbye.",)}
_AREA_CODE = re.compile(r"\d{3}(?=-?555-?01\d\d)")


def generate(count: int) -> Iterator[str]:
    """Lines of the call format, from the last 90 days.

    Making up a conversation costs more than importing it, so beyond `CONVERSATIONS` they come
    round again, each time with another id and caller.
    """
    random = Random(0)
    calls = sample_calls(3 * CONVERSATIONS, datetime.now(UTC), days=DAYS)
    fitting = (
        json.dumps(_lengthened(item.call.to_json(), random))
        for item in calls
        if TURNS - 2 * len(INTAKE) <= len(item.call.turns) <= TURNS
    )
    for number, line in enumerate(islice(cycle(islice(fitting, CONVERSATIONS)), count)):
        renamed = line.replace("sample-0-", f"sample-{number // CONVERSATIONS}-")
        # The demo has 400 callers. With every area code there are 80,000.
        yield _AREA_CODE.sub(str(random.randrange(200, 1000)), renamed) + "\n"


def write_calls(path: Path, count: int) -> None:
    """Written by another process, so that this one's peak memory is the import's alone."""
    with get_context("spawn").Pool(1) as pool:
        pool.apply(_write, (path, count))


def _write(path: Path, count: int) -> None:
    with path.open("w") as file:
        file.writelines(generate(count))


def _lengthened(call: dict[str, Any], random: Random) -> dict[str, Any]:
    turns = call["turns"]
    pairs, is_odd = divmod(TURNS - len(turns), 2)
    asked = []
    for question, answers in random.sample(INTAKE, pairs):
        asked.append({"speaker": "agent", "text": question, "latency_ms": random.randrange(1500)})
        asked.append({"speaker": "caller", "text": random.choice(answers)})
    for place, turn in enumerate(asked):
        turn["at_s"] = turns[2]["at_s"] + place * SECONDS_A_TURN
    for turn in turns[2:]:
        turn["at_s"] = round(turn["at_s"] + len(asked) * SECONDS_A_TURN, 1)
    turns[2:2] = asked
    for tool_call in call["tool_calls"]:
        tool_call["after_turn"] += len(asked)
    call["duration_s"] += len(asked) * SECONDS_A_TURN
    if is_odd:
        speaker = "caller" if turns[-1]["speaker"] == "agent" else "agent"
        text = random.choice(LAST_WORDS[speaker])
        turns.append({"speaker": speaker, "text": text, "at_s": call["duration_s"]})
    return call
