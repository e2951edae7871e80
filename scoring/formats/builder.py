"""A call in the making, for sources that log speech, tool requests and results as one stream.

Each item of a source is read, or is of a kind known to be safe to skip, or is counted by `miss`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from statistics import median
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from scoring.call import MAX_SECONDS, MAX_TOOL_CALLS, MAX_TURNS, BuiltIn, Call, LatencyPart, Speaker
from scoring.errors import InputError, printable
from scoring.fingerprint import fingerprint
from scoring.formats.endings import end_reason_of, transfers_with
from scoring.formats.payload import EARLIEST_EPOCH, MAX_ENTRIES, present
from scoring.formats.results import body_of, is_placeholder, status_of
from scoring.tools import decoded

Side = Literal["agent", "caller", "tools", "unknown"]
Item = TypeVar("Item", bound=BaseModel)

BRIEFING = ("instructions", "tools", "variables", "language", "direction")
TIMINGS = ("one_channel", "latency_parts_ms")
NOT_TRANSCRIBED = "speech that was not transcribed"
MAX_KINDS_NAMED = 10
_ABOUT_TOOLS = re.compile(r"tool|function|_call\b|mcp", re.IGNORECASE)
_NEVER_SPOKEN = re.compile(
    r"reason|think|thought|original|metric|meta|usage|_at$|At$|time|date|name|agent_|llm|rag_"
    r"|extra|annotat|feedback|context|guardrail|kwargs|provider|words|raw"
)

# An hour of speech is some 55,000 characters. Not in `Call`, as stored calls may be longer.
MAX_TURN_CHARACTERS = 100_000
MAX_TRANSCRIPT_CHARACTERS = 500_000


class CallBuilder:
    def __init__(self, *, records_tools: bool = True) -> None:
        """`records_tools`: the source would have shown a tool call, had there been one."""
        self.records_tools = records_tools
        self.turns: list[dict[str, Any]] = []
        self.tool_calls: list[dict[str, Any]] = []
        self.tools: dict[str, dict[str, Any]] = {}
        self.details: dict[str, Any] = {}
        """Other keys of the call that its items gave away."""
        self.metadata: dict[str, Any] = {}
        self._instructions: dict[str, None] = {}
        self._unanswered: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._unread: Counter[tuple[str, Side]] = Counter()
        self._noises: Counter[Speaker] = Counter()
        self._stages: dict[LatencyPart, list[float]] = defaultdict(list)
        self._origin: float | None = None

    @property
    def last_speaker(self) -> Speaker | None:
        return self.turns[-1]["speaker"] if self.turns else None

    @property
    def instructions(self) -> str:
        return "\n\n".join(self._instructions)

    def items(self, model: type[Item], entries: Sequence[Any]) -> Iterator[tuple[Item, Any]]:
        """Each entry that fits the model, with what it was made from. The others are counted."""
        if len(entries) > MAX_ENTRIES:
            raise InputError(f"a log may hold at most {MAX_ENTRIES} messages, spoken or not")
        for entry in entries:
            try:
                item = model.model_validate(entry)
            except ValidationError:
                self.miss("items in a form that is not known", "unknown")
            else:
                yield item, entry

    def say(self, speaker: Speaker, text: str, **details: Any) -> None:
        if text := text.strip():
            self.turns.append({"speaker": speaker, "text": text, **details})
            refuse_over(MAX_TURNS, len(self.turns), "turns")

    def hear_no_words(self, speaker: Speaker) -> None:
        """Audio with an empty transcript: a noise, unless it is all that there is of that side."""
        self._noises[speaker] += 1

    def offset(self, epoch: float | None) -> float | None:
        """Seconds into the call, which began at the first time given here."""
        if epoch is None:
            return None
        if self._origin is None:
            self._origin = epoch if epoch >= EARLIEST_EPOCH else 0
            if self._origin:
                self.details["started_at"] = datetime.fromtimestamp(epoch, UTC)
        elapsed = round(max(epoch - self._origin, 0), 3)
        return elapsed if elapsed <= MAX_SECONDS else None

    def took(self, part: LatencyPart, time: object, *, unit_ms: int = 1) -> None:
        """What one stage of a response took. Platforms write 0 for one that they did not time."""
        if isinstance(time, int | float) and 0 < time * unit_ms <= MAX_SECONDS:
            self._stages[part].append(time * unit_ms)

    def instruct(self, text: str) -> None:
        """Add to the agent's instructions. A text that is sent again counts once."""
        if text := text.strip():
            self._instructions[text] = None

    def note(self, text: str) -> None:
        """Something that the agent was told during the call, and that nobody said aloud."""
        if text := text.strip():
            self.details.setdefault("variables", {}).setdefault("told_mid_call", []).append(text)

    def describe(self, name: str, description: str = "", built_in: BuiltIn | None = None) -> None:
        """A tool that the agent had. What was said of it first stands."""
        if name:
            about = present(name=name, description=description, built_in=built_in)
            self.tools[name] = about | self.tools.get(name, {})

    def request(self, name: str, arguments: Any, request_id: str = "") -> None:
        """A tool call, whose outcome is unknown until a result answers it."""
        if not name:
            self.miss("tool calls with no name", "tools")
        tool_call = {
            "name": name or "unnamed_tool",
            "after_turn": len(self.turns),
            "arguments": decoded(arguments) or {},
            "status": "unknown",
            "id": request_id or None,
        }
        self.tool_calls.append(tool_call)
        self._unanswered[request_id or name].append(tool_call)
        refuse_over(MAX_TOOL_CALLS, len(self.tool_calls), "tool calls")

    def answer(
        self,
        request_id: str,
        result: Any,
        *,
        name: str = "",
        succeeded: bool | None = None,
        latency_ms: int | None = None,
    ) -> dict[str, Any]:
        """Pair a result with its request. Ids repeat, so only unanswered requests count."""
        waiting = self._unanswered[request_id or name]
        if not waiting:
            self.request(name, {}, request_id)
        latest = max(range(len(waiting)), key=lambda index: waiting[index]["after_turn"])
        tool_call, result = waiting[latest], body_of(result)
        status = status_of(result, tool_call["name"], succeeded=succeeded)
        tool_call.update(result=result, status=status, latency_ms=latency_ms)
        if not (status == "unknown" and is_placeholder(result)):
            del waiting[latest]
        return tool_call

    def awaits(self, request_id: str) -> bool:
        return bool(self._unanswered.get(request_id))

    def reopen(self, request_id: str) -> None:
        """What answered this request was only word that it had begun."""
        asked = [tool_call for tool_call in self.tool_calls if tool_call["id"] == request_id]
        if asked and not self.awaits(request_id):
            asked[-1]["status"] = "unknown"
            self._unanswered[request_id].append(asked[-1])

    def settle(self, name: str) -> None:
        """Count a tool that ends the call as done: nobody was left to receive its result."""
        for tool_call in self.tool_calls:
            if tool_call["name"] == name and "result" not in tool_call:
                tool_call["status"] = "ok"

    def miss(self, what: str, side: Side, count: int = 1) -> None:
        self._unread[what, side] += count

    def miss_kind(self, kind: str, side: Side = "unknown") -> None:
        """An item whose role or type is not known."""
        is_named = kind and len(self._unread) < MAX_KINDS_NAMED
        what = f"of the kind “{printable(kind[:40])}”" if is_named else "of no known kind"
        self.miss(f"items {what}", "tools" if _ABOUT_TOOLS.search(kind) else side)

    def check_wordless(
        self, entry: dict[str, Any], side: Side, read: Collection[str], *, may_be_bare: bool
    ) -> None:
        """An entry gave no words. Count it if they may be under a key that is not in `read`."""
        strays = (
            " " in value or value[-1] in ".?!"
            for key, value in entry.items()
            if value
            and isinstance(value, str)
            and key not in read
            and not _NEVER_SPOKEN.search(key)
        )
        if any(strays) or not may_be_bare:
            self.miss("messages whose words could not be found", side)

    def fields(self, *, ended: str = "", **given: Any) -> dict[str, Any]:
        """The call's keys. `ended` is the source's own account of how it ended."""
        unread = self._unread.copy()
        for speaker in self._noises.keys() - {turn["speaker"] for turn in self.turns}:
            unread[NOT_TRANSCRIBED, speaker] += self._noises[speaker]
        variables = self.details.get("variables", {}) | given.get("variables", {})
        given = self.details | present(**given | {"variables": variables})
        metadata = self.metadata | given.get("metadata", {})
        return {
            "turns": self.turns,
            "tool_calls": self.tool_calls if self.records_tools or self.tool_calls else None,
            "end_reason": end_reason_of(ended),
            "instructions": self.instructions or None,
            "latency_parts_ms": {part: round(median(ms)) for part, ms in self._stages.items()},
            "tools": [self.tools[name] for name in sorted(self.tools)],
            "unread": [
                {"what": what, "side": side, "count": count}
                for (what, side), count in sorted(unread.items())
            ],
            **given,
            "telephony": transfers_with(ended, given.get("telephony", [])),
            "metadata": present(**{"source_end_reason": ended} | metadata),
        }

    def finish(self, **given: Any) -> Call:
        return build_call(self.fields(**given))


def build_call(fields: dict[str, Any], *, also: object = None) -> Call:
    """Validate a call. One with no id is named by its content and by `also`, not by its file."""
    has_id = fields.get("id") is not None
    call = Call.model_validate(fields if has_id else {**fields, "id": "log"})
    lengths = [len(turn.text) for turn in call.turns]
    refuse_over(MAX_TURN_CHARACTERS, max(lengths, default=0), "characters in one turn")
    refuse_over(MAX_TRANSCRIPT_CHARACTERS, sum(lengths), "characters of speech")
    if has_id:
        return call
    # What later releases learnt to read is left out, so that a log keeps the id that it had.
    content = {key: value for key, value in call.to_json().items() if key not in BRIEFING + TIMINGS}
    for turn in content["turns"]:
        turn.pop("speech", None)
    return call.model_copy(update={"id": f"log-{fingerprint(content, also)}"})


def refuse_over(limit: int, count: int, things: str) -> None:
    if count > limit:
        raise InputError(f"the call has over {limit:,} {things}, which is the limit")
