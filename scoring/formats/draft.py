"""A call in the making, for sources that log speech, tool requests and results as one stream."""

import re
from collections import defaultdict
from typing import Any

from scoring.call import MAX_TOOL_CALLS, MAX_TURNS, BuiltIn, Call, Speaker, ToolStatus
from scoring.errors import InputError
from scoring.fingerprint import fingerprint
from scoring.formats.payload import present
from scoring.formats.words import end_reason_of
from scoring.tools import decoded

_ERROR_TEXT = re.compile(r"\s*error\b", re.IGNORECASE)
_MAY_HAVE_LANDED = re.compile(r"abandoned|timed?[ _-]?out|deadline exceeded|HTTP 504", re.I)
BRIEFING = ("instructions", "tools", "variables", "language", "direction")


class Draft:
    def __init__(self) -> None:
        self.turns: list[dict[str, Any]] = []
        self.tool_calls: list[dict[str, Any]] = []
        self.tools: dict[str, dict[str, Any]] = {}
        self._instructions: dict[str, None] = {}
        self._unanswered: dict[str, list[dict[str, Any]]] = defaultdict(list)

    @property
    def last_speaker(self) -> Speaker | None:
        return self.turns[-1]["speaker"] if self.turns else None

    def say(self, speaker: Speaker, text: str, **details: Any) -> None:
        if text := text.strip():
            self.turns.append({"speaker": speaker, "text": text, **present(**details)})
            refuse_over(MAX_TURNS, len(self.turns), "turns")

    def instruct(self, text: str) -> None:
        """Add to the agent's instructions. A text that is sent again counts once."""
        if text := text.strip():
            self._instructions[text] = None

    @property
    def instructions(self) -> str:
        return "\n\n".join(self._instructions)

    def describe(self, name: str, description: str = "", built_in: BuiltIn | None = None) -> None:
        """A tool that the agent had. What was said of it first stands."""
        if name:
            about = present(name=name, description=description, built_in=built_in)
            self.tools[name] = about | self.tools.get(name, {})

    def request(self, name: str, arguments: Any, request_id: str = "") -> None:
        """A tool call, whose outcome is unknown until a result answers it."""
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
        failed: bool = False,
        latency_ms: int | None = None,
    ) -> None:
        """Pair a result with its request. Ids repeat, so only unanswered requests count."""
        waiting = self._unanswered[request_id or name]
        if not waiting:
            self.request(name, {}, request_id)
        latest = max(range(len(waiting)), key=lambda index: waiting[index]["after_turn"])
        result = decoded(result)
        waiting.pop(latest).update(
            result=result, status=status_of(result, failed=failed), latency_ms=latency_ms
        )

    def settle(self, name: str) -> None:
        """Count a tool that ends the call as done: nobody was left to receive its result."""
        for tool_call in self.tool_calls:
            if tool_call["name"] == name and "result" not in tool_call:
                tool_call["status"] = "ok"

    def finish(self, *, ended: str = "", records_tools: bool = True, **fields: Any) -> Call:
        """The call. `ended` is the source's own account of how it ended."""
        return build_call(
            {
                "turns": self.turns,
                "tool_calls": self.tool_calls if records_tools else None,
                "end_reason": end_reason_of(ended),
                "instructions": self.instructions or None,
                "tools": [self.tools[name] for name in sorted(self.tools)],
                **present(**fields),
                "metadata": present(**fields.get("metadata", {}), source_end_reason=ended),
            }
        )


def status_of(result: Any, *, failed: bool = False) -> ToolStatus:
    """A platform's flag only says that a reply came back, so the reply is read as well."""
    if isinstance(result, dict):
        refused = result.get("success") is False or result.get("status") == "error"
        failed = failed or refused or (bool(result.get("error")) and not result.get("success"))
    elif isinstance(result, str):
        failed = failed or bool(_ERROR_TEXT.match(result))
    if not failed:
        return "ok"
    return "unknown" if _MAY_HAVE_LANDED.search(str(result)) else "error"


def build_call(fields: dict[str, Any], *, also: object = None) -> Call:
    """Validate a call. One with no id is named by its content and by `also`, not by its file."""
    if fields.get("id") is not None:
        return Call.model_validate(fields)
    call = Call.model_validate({**fields, "id": "log"})
    content = {key: value for key, value in call.to_json().items() if key not in BRIEFING}
    return call.model_copy(update={"id": f"log-{fingerprint(content, also)}"})


def refuse_over(limit: int, count: int, things: str) -> None:
    if count > limit:
        raise InputError(f"the call has over {limit:,} {things}, which is the limit")
