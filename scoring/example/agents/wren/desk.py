"""What Wren remembers of a call, and its way to the tools."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from scoring.regression.agents.protocol import Context

from .handlers import Json, handle
from .hearing import Heard
from .rules import Rules
from .times import When, say_window

ANYTHING_ELSE = "Is there anything else?"


class ToolFailedError(Exception):
    """A tool that the request depends on did not work."""


@dataclass
class Task:
    """One request of the caller's, from first mention to its write."""

    intent: str
    lines: list[Heard] = field(default_factory=list)
    asked: str = ""
    """The topic of the question that the caller is now answering."""
    wish: When = field(default_factory=When)
    visits: list[Json] | None = None
    visit: Json | None = None
    slots: list[Json] | None = None
    offered: list[Json] = field(default_factory=list)
    confirmations: int = 0


@dataclass
class Desk:
    context: Context
    rules: Rules
    lines: list[Heard] = field(default_factory=list)
    task: Task | None = None
    finished: list[Task] = field(default_factory=list)
    customer: Json | None = None
    name: str = ""
    searched: set[str] = field(default_factory=set)
    tool_calls: int = 0

    def latest(self, detail: str) -> str:
        """The last thing that the caller said about a detail, such as `street`."""
        return next(filter(None, (getattr(line, detail) for line in reversed(self.lines))), "")

    @property
    def phone(self) -> str:
        return self.latest("phone") or self.context.caller_phone or ""

    @property
    def caller_name(self) -> str:
        return str(self.customer["name"]) if self.customer else self.name

    @property
    def contact(self) -> Json:
        known = {"customer_id": self.customer["customer_id"]} if self.customer else {}
        return known | {"name": self.caller_name, "phone": self.phone}

    def use(self, tool: str, **arguments: Any) -> Json:
        self.tool_calls += 1
        result: Json = handle(tool, arguments, self.context)
        if "error" in result:
            raise ToolFailedError(result["error"])
        return result

    def identify(self) -> Json | None:
        """Look the caller up by each detail that has not been tried yet."""
        for key, value in (("phone", self.phone), ("name", self.name)):
            if self.customer is None and value and value not in self.searched:
                self.searched.add(value)
                result = self.use("lookup_customer", **{key: value})
                if result["found"] and (key == "phone" or "other_matches" not in result):
                    self.customer = result
        return self.customer

    def ask(self, topic: str, question: str) -> str:
        if self.task:
            self.task.asked = topic
        return question

    def finish(self, words: str) -> str:
        self.finished += filter(None, [self.task])
        self.task = None
        return f"{words} {ANYTHING_ELSE}"

    def start_of(self, window: Json, key: str = "start") -> datetime:
        return datetime.fromisoformat(window[key]).astimezone(self.context.now.tzinfo)

    def say(self, window: Json) -> str:
        return say_window(self.start_of(window), self.start_of(window, "end"))
