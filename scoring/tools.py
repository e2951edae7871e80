"""What a tool name means, and whether a call to it worked."""

import json
import re
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from scoring.call import ToolCall
from scoring.section import Section, Slug

Meaning = Literal["lookup", "availability", "write", "transfer", "other"]
ToolState = Literal["succeeded", "failed", "unknown"]

_FAILURE_TEXT = re.compile(r"\W*(?:error|failed|failure|exception|unable to|could not)\b", re.I)
_FAILURE_STATUS = re.compile(
    r"error|fail|unavailable|not_|unsuccess|conflict|reject|denied|invalid|^[45]\d\d$", re.I
)
_UNSETTLED_STATUS = re.compile(r"timeout|timed.out|^unknown$", re.I)
_SUCCESS_TEXT = re.compile(r"\bok\b|success|created|booked|confirmed|scheduled|done|^20\d$", re.I)


class ResultTest(Section):
    """With only a field: it is present and not empty. With no field: the whole result."""

    field: str = Field(default="", description="A key; dots reach inside, as in `data.job_id`.")
    equals: tuple[bool | int | str, ...] = Field(default=(), description="Any of these values.")
    contains: str = ""

    def passes(self, result: Any) -> bool:
        value = result
        for key in self.field.split(".") if self.field else ():
            value = value.get(key) if isinstance(value, dict) else None
        if value is None:
            return False
        text = str(value).casefold()
        if self.equals:
            return any(text == str(wanted).casefold() for wanted in self.equals)
        return self.contains.casefold() in text if self.contains else bool(value)


class Tool(Section):
    meaning: Meaning
    operation: Slug | None = Field(default=None, description="What a write does, such as `book`.")
    finds: Literal["customer", "record"] | None = Field(
        default=None, description="What a lookup finds, or a write creates."
    )
    succeeds_when: tuple[ResultTest, ...] = Field(default=(), description="Any one is enough.")
    fails_when: tuple[ResultTest, ...] = ()

    @model_validator(mode="after")
    def _only_writes_operate(self) -> Self:
        if self.operation and self.meaning != "write":
            raise ValueError("only a tool whose meaning is write has an operation")
        return self


class Fields(Section):
    """The keys, in arguments and results, that hold each kind of value."""

    customer: tuple[str, ...] = ()
    record: tuple[str, ...] = Field(default=(), description="Ids of appointments, orders...")
    location: tuple[str, ...] = ()
    address: tuple[str, ...] = ()
    phone: tuple[str, ...] = ()
    service: tuple[str, ...] = ()
    start: tuple[str, ...] = ()
    end: tuple[str, ...] = ()
    incidental: tuple[str, ...] = Field(default=(), description="Ignored in finding duplicates.")


def decoded(value: Any) -> Any:
    """Arguments and results often arrive as JSON inside a string."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def tool_state(tool_call: ToolCall, tool: Tool | None) -> ToolState:
    """What really happened: a platform says `ok` of any reply, even `{"success": false}`."""
    if tool_call.status != "ok":
        return "failed" if tool_call.status == "error" else "unknown"
    result = decoded(tool_call.result)
    if tool and any(test.passes(result) for test in tool.fails_when):
        return "failed"
    stated = _stated_state(result)
    if stated == "failed" and _denies_success(result):
        return "failed"
    if tool and any(test.passes(result) for test in tool.succeeds_when):
        return "succeeded"
    if stated == "failed" and tool and tool.meaning in ("lookup", "availability"):
        # A read's `status` is usually that of the thing read: a failed payment, a full day.
        is_error = isinstance(result, str) or (result and result.get("status") == "error")
        return "failed" if is_error else "succeeded"
    return stated or ("unknown" if tool and tool.succeeds_when and result else "succeeded")


def _denies_success(result: Any) -> bool:
    return isinstance(result, dict) and (
        result.get("success") in (False, "false")
        or result.get("ok") in (False, "false")
        or bool(result.get("error") or result.get("errors"))
    )


def _stated_state(result: Any) -> ToolState | None:
    """What the result says of itself, by the conventions that most services follow."""
    if isinstance(result, str):
        if _FAILURE_TEXT.match(result):
            return "failed"
        return "succeeded" if _SUCCESS_TEXT.search(result) else None
    if isinstance(result, bool):
        return "succeeded" if result else "failed"
    if not isinstance(result, dict):
        return None
    status = str(result.get("status", ""))
    if _denies_success(result) or _FAILURE_STATUS.search(status):
        return "failed"
    if _UNSETTLED_STATUS.search(status):
        return "unknown"
    affirmed = result.get("success") or result.get("ok") or _SUCCESS_TEXT.search(status)
    return "succeeded" if affirmed else None


_READ_VERBS = "get list find search lookup look fetch check read query retrieve verify validate"
_WRITE_VERBS = "create add update set send modify edit save submit log record place issue process"
_OPERATION_WORDS = {
    "reschedule": "reschedule rebook move",
    "cancel": "cancel delete",
    "callback": "callback",
    "lead": "lead",
    "book": "book booking schedule reserve appointment job",
}


def suggest_tool(name: str, sample: ToolCall | None = None) -> Tool:
    """Guess what a tool means from its name and one call to it, for an admin to confirm."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
    result = decoded(sample.result) if sample else None
    keys = set(result) if isinstance(result, dict) else set()

    def says(options: str) -> bool:
        return not words.isdisjoint(options.split())

    if says("transfer handoff escalate forward"):
        between_bots = says("agent assistant") and not says("human live")
        return Tool(meaning="other" if between_bots else "transfer")
    about_customer = says("customer caller contact user client account")
    reads = says(_READ_VERBS)
    writes = not reads and says(f"{_WRITE_VERBS} book schedule reserve reschedule rebook cancel")
    if not writes and (says("availability available slots openings") or "slots" in keys):
        return Tool(meaning="availability")
    if reads:
        about_record = says("appointment appointments job jobs booking order reservation")
        finds = "record" if about_record else "customer" if about_customer else None
        return Tool.model_validate({"meaning": "lookup", "finds": finds})
    operation = next((key for key, options in _OPERATION_WORDS.items() if says(options)), None)
    if operation == "book" and says("update modify edit"):
        operation = "reschedule"
    if writes or operation:
        creates_customer = about_customer and not operation
        return Tool(
            meaning="write", operation=operation, finds="customer" if creates_customer else None
        )
    return Tool(meaning="other")
