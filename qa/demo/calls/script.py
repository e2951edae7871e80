"""Writing one call, line by line, and noting each fault as it goes in."""

import re
from dataclasses import dataclass
from datetime import datetime
from random import Random
from typing import Any

from qa.demo.calls.world import Customer, book
from scoring.call import Call, EndReason, Speaker, TelephonyEvent, ToolCall, ToolStatus, Turn

WORDS_A_SECOND = 2.6
_CHOICE = re.compile(r"\[([^][]*)]")
_LINE = re.compile(r"@(\w+)")


@dataclass(frozen=True)
class Fault:
    """Something that the agent was written to get wrong, whether or not a judge sees it."""

    criterion: str
    turns: tuple[int, ...]
    reason: str


@dataclass(frozen=True)
class DemoCall:
    call: Call
    faults: tuple[Fault, ...]
    """Faults in what was said or written. Slow turns and tool errors are plain in the records."""

    def has(self, criterion: str) -> bool:
        return any(fault.criterion == criterion for fault in self.faults)


class Script:
    """In what is said, `@key` is a line from lines.yaml, `[a|b]` a choice and `{name}` a word."""

    def __init__(self, random: Random, at: datetime, twist: str, typical_latency_ms: int) -> None:
        self.random, self.at, self.twist = random, at, twist
        self.customer = Customer.invent(random)
        daypart = "morning" if at.hour < 12 else "afternoon" if at.hour < 17 else "evening"
        self.words = self.customer.words() | {"daypart": daypart}
        self.end_reason = random.choice((EndReason.CALLER_HUNG_UP, EndReason.AGENT_HUNG_UP))
        self.telephony: list[TelephonyEvent] = []
        # A line so poor that the agent mishears is a slow one too.
        self._typical_latency_ms = typical_latency_ms * (5 if twist == "mishears" else 1)
        self._turns: list[Turn] = []
        self._tool_calls: list[ToolCall] = []
        self._faults: list[Fault] = []
        self._clock_s = 0.0
        self._waited_ms = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fill(self, text: str) -> str:
        text = _LINE.sub(lambda key: self.random.choice(book("lines")[key[1]]), text)
        text = _CHOICE.sub(lambda choice: self.random.choice(choice[1].split("|")), text)
        return " ".join(text.format_map(self.words).split())

    def agent(self, text: str, *, interrupted: bool = False) -> int:
        latency_ms = None
        if self._turns:
            thinking = self._typical_latency_ms * self.random.lognormvariate(0, 0.3)
            latency_ms = round(thinking + self._waited_ms)
        self._waited_ms = 0
        return self._say("agent", text, latency_ms, interrupted)

    def caller(self, text: str) -> int:
        self._clock_s += self.random.uniform(0.3, 1.4)
        return self._say("caller", text, None, False)

    def tool(
        self, name: str, arguments: dict[str, Any], result: Any, status: ToolStatus = "ok"
    ) -> None:
        if status == "unknown":
            latency_ms = 6000
        elif self.chance(0.05):
            latency_ms = self.random.randrange(1500, 5200)
        else:
            latency_ms = self.random.randrange(140, 620)
        self._waited_ms += latency_ms
        self._tool_calls.append(
            ToolCall(
                name=name,
                after_turn=len(self._turns),
                arguments=arguments,
                result=result,
                status=status,
                latency_ms=latency_ms,
            )
        )

    def fault(self, criterion: str, reason: str, *turns: int) -> None:
        """With no turns, the fault is in the last thing said."""
        self._faults.append(Fault(criterion, turns or (len(self._turns),), reason))

    def finish(self, call_id: str, version: str) -> DemoCall:
        call = Call(
            id=call_id,
            started_at=self.at,
            duration_s=round(self._clock_s + 1),
            agent_version=version,
            caller=self.customer.phone,
            end_reason=self.end_reason.value,
            turns=tuple(self._turns),
            tool_calls=tuple(self._tool_calls),
            telephony=tuple(self.telephony),
        )
        return DemoCall(call, tuple(self._faults))

    def _say(self, speaker: Speaker, text: str, latency_ms: int | None, interrupted: bool) -> int:
        text = self.fill(text)
        self._clock_s += (latency_ms or 0) / 1000
        self._turns.append(
            Turn(
                speaker=speaker,
                text=text[0].upper() + text[1:],
                at_s=round(self._clock_s, 1),
                latency_ms=latency_ms,
                interrupted=interrupted,
            )
        )
        self._clock_s += len(text.split()) / WORDS_A_SECOND
        return len(self._turns)
