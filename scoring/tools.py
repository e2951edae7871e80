"""What a tool name means, and whether a call to it worked."""

import json
import re
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from scoring.call import ToolCall
from scoring.section import Section, Slug

Meaning = Literal["lookup", "availability", "write", "transfer", "other"]
ToolState = Literal["succeeded", "failed", "unknown"]

_FAILURE_TEXT = re.compile(
    r"\W*(?:\w*error|failed|failure|\w*exception|unable to|could ?n[o']t|can ?n?[o']t|sorry"
    r"|(?:http\W*)?[45]\d\d\b(?: [a-z]|$)|no se (?:pudo|puede)|erreur|fehler|erro\b)"
    r"|.{0,60}?\b(?:server error|bad gateway|too many requests|went wrong|not found|forbidden"
    r"|unauthori[sz]ed|error occurred|failed|unsuccessful|unavailable|declined"
    r"|(?:no longer|not) available"
    r"|already (?:taken|booked)|slot (?:is )?taken|(?:http|status|code)\W{0,3}[45]\d\d\b"
    r"|(?:could|was|were|has) ?n[o']t (?:been |be )?(?:\w+ed|made)\b)",
    re.I,
)
_FAILURE_STATUS = re.compile(
    r"error|fail|unavailable|not[_ ](?!started|paid)|unsuccess|conflict|reject|denied|declin"
    r"|invalid|taken|^full|sold.out|^[45]\d\d$",
    re.I,
)
_UNSETTLED_STATUS = re.compile(r"timeout|timed.out|^unknown$", re.I)
_SUCCESS_TEXT = re.compile(r"\bok\b|success|created|booked|confirmed|scheduled|done|^20\d$", re.I)
_OPENS_WITH_SUCCESS = re.compile(
    r"\W*(?:(?!no\b|not\b|already|fully)\w+ )?"
    r"(?:success(?:ful(?:ly)?)?|booked|confirmed|scheduled|created)\b"
    r"(?! ?[:=] ?false| (?:up|solid|out)\b)",
    re.I,
)
_TIMED_OUT = re.compile(r"timed out|timeout", re.I)
_NOBODY = re.compile(
    r"not[ _-]?found|no[ _](?:\w+[ _]){0,3}(?:found|match|result|record)|no such|does ?n[o']t exist"
    r"|no (?:se )?encontr|\b404\b",
    re.I,
)
_READ_ERROR = re.compile(
    r"\W*(?:\w*error|failed to|\w*exception|unable to|could not|(?:http\W*)?[45]\d\d\b(?: [a-z]|$))"
    r"|.{0,60}?(?:service unavailable|request failed|(?:http|status|code)\W{0,3}[45]\d\d\b)",
    re.I,
)
_NO_ERROR: tuple[object, ...] = (None, False, "", "none", "null", "false", [], {})
_STATUS_KEYS = ("status", "status_code", "statusCode", "http_status", "code", "result", "outcome")
_VERDICT_KEYS = ("success", "ok", "succeeded", "successful")
_DONE_KEYS = ("booked", "created", "confirmed", "scheduled", "cancelled", "updated", "paid", "sent")


class ResultTest(Section):
    """With only a field: it is present and not empty. With no field: the whole result."""

    field: str = Field(default="", description="A key; dots reach inside, as in `data.job_id`.")
    equals: tuple[bool | int | str, ...] = Field(default=(), description="Any of these values.")
    contains: str = Field(default="", description="Text that it holds, in any case.")

    def passes(self, result: Any) -> bool:
        if (value := at(result, self.field) if self.field else result) is None:
            return False
        text = str(value).casefold()
        if self.equals:
            return any(text == str(wanted).casefold() for wanted in self.equals)
        return self.contains.casefold() in text if self.contains else bool(value)


class Tool(Section):
    meaning: Meaning = Field(description="What kind of tool it is.")
    operation: Slug | None = Field(default=None, description="What a write does, such as `book`.")
    finds: Literal["customer", "record"] | None = Field(
        default=None, description="What a lookup finds, or a write creates."
    )
    succeeds_when: tuple[ResultTest, ...] = Field(default=(), description="Any one is enough.")
    fails_when: tuple[ResultTest, ...] = Field(
        default=(), description="With no tests, a result fails if it says so in a usual way."
    )

    @model_validator(mode="after")
    def _only_writes_operate(self) -> Self:
        if self.operation and self.meaning != "write":
            raise ValueError("only a tool whose meaning is write has an operation")
        return self


class Fields(Section):
    """The keys, in arguments and results, that hold each kind of value."""

    customer: tuple[str, ...] = Field(default=(), description="Ids of customers.")
    record: tuple[str, ...] = Field(default=(), description="Ids of appointments, orders...")
    location: tuple[str, ...] = Field(default=(), description="Ids of a customer's premises.")
    address: tuple[str, ...] = Field(default=(), description="Street addresses.")
    phone: tuple[str, ...] = Field(default=(), description="Phone numbers.")
    service: tuple[str, ...] = Field(default=(), description="The service that is booked.")
    start: tuple[str, ...] = Field(default=(), description="When a booking begins.")
    end: tuple[str, ...] = Field(default=(), description="When a booking ends.")
    incidental: tuple[str, ...] = Field(default=(), description="Ignored in finding duplicates.")


def decoded(value: Any) -> Any:
    """Arguments and results often arrive as JSON inside a string."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def found_nobody(result: Any) -> bool:
    """Whether a read's answer is that there is no such person or record."""
    if isinstance(result, dict):
        if result.get("found") is False:
            return True
        keys = ("error", "error_type", "message", *_STATUS_KEYS)
        result = [result[key] for key in keys if result.get(key)]
    elif not isinstance(result, str):
        return False
    said = str(result)[:400]
    # A platform that cannot find the tool itself says so in the same words.
    return bool(_NOBODY.search(said)) and not re.search(r"tool|function|route|cannot", said, re.I)


def tool_state(tool_call: ToolCall, tool: Tool | None) -> ToolState:
    """What really happened: a platform says `ok` of any reply, even `{"success": false}`."""
    result = decoded(tool_call.result)
    reads = tool is not None and tool.meaning in ("lookup", "availability")
    if tool and tool_call.status == "ok" and any(test.passes(result) for test in tool.fails_when):
        return "failed"
    if reads and tool_call.status != "unknown" and found_nobody(result):
        return "succeeded"
    if tool_call.status != "ok":
        return "failed" if tool_call.status == "error" else "unknown"
    if _denies_success(result) or (not reads and _denies_success(_inside(result))):
        return "failed"
    if tool and any(test.passes(result) for test in tool.succeeds_when):
        return "succeeded"
    stated = _stated_state(result)
    if stated == "failed" and reads:
        # A read's words are usually about the thing read: a failed payment, a full day.
        said = result if isinstance(result, str) else " ".join(_statuses(result))
        return "failed" if _READ_ERROR.match(said) else "succeeded"
    return stated or ("unknown" if tool and tool.succeeds_when and result else "succeeded")


def _inside(result: Any) -> Any:
    """Workflow tools hand on a service's answer in a list of one, or under a key of their own."""
    for _ in range(3):
        if isinstance(result, list) and len(result) == 1:
            result = decoded(result[0])
        elif isinstance(result, dict) and not _denies_success(result):
            inner = (decoded(result.get(key)) for key in ("result", "data", "body", "response"))
            result = next((each for each in inner if isinstance(each, dict | list)), result)
    return result


def _denies_success(result: Any) -> bool:
    return isinstance(result, dict) and (
        any(result.get(key) in (False, "false") for key in _VERDICT_KEYS)
        or any(result.get(key) not in _NO_ERROR for key in ("error", "errors", "is_error"))
    )


def _statuses(result: Any) -> list[str]:
    values = map(result.get, _STATUS_KEYS) if isinstance(result, dict) else ()
    return [str(value) for value in values if isinstance(value, str | int) and len(str(value)) < 40]


def _stated_state(result: Any) -> ToolState | None:
    """What the result says of itself, by the conventions that most services follow."""
    if isinstance(result, str):
        if _OPENS_WITH_SUCCESS.match(result):
            return "succeeded"
        if _FAILURE_TEXT.match(result):
            return "failed"
        if _TIMED_OUT.search(result[:80]):
            return "unknown"
        return "succeeded" if _SUCCESS_TEXT.search(result) else None
    if isinstance(result, bool):
        return "succeeded" if result else "failed"
    return _state_of_object(result) if isinstance(result, dict) else None


def _state_of_object(result: dict[str, Any]) -> ToolState | None:
    affirmed = any(result.get(key) for key in _VERDICT_KEYS)
    status = str(result.get("status", ""))
    # Beside a plain success, any other code or status is about the record and not the request.
    if _OPENS_WITH_SUCCESS.fullmatch(status) or (affirmed and not status):
        return "succeeded"
    statuses = _statuses(result)
    if any(map(_FAILURE_STATUS.search, statuses)):
        return "failed"
    if any(map(_UNSETTLED_STATUS.search, statuses)):
        return "unknown"
    if affirmed or any(map(_SUCCESS_TEXT.search, statuses)):
        return "succeeded"
    # With no id beside it, `{"booked": false}` or a bare message is all that the result says.
    flags = [result[key] for key in _DONE_KEYS if isinstance(result.get(key), bool)]
    if not any(key.lower().endswith("id") and result[key] for key in result):
        if flags:
            return "succeeded" if any(flags) else "failed"
        return _stated_state(result.get("message") or result.get("result") or result.get("detail"))
    return None


def at(value: Any, path: str) -> Any:
    """`address.zip` reaches inside objects, and `items.0` inside lists."""
    if isinstance(value, Mapping) and path in value:
        return value[path]
    for key in path.split("."):
        if isinstance(value, list) and key.isdecimal():
            value = value[int(key)] if int(key) < len(value) else None
        else:
            value = value.get(key) if isinstance(value, Mapping) else None
    return value
