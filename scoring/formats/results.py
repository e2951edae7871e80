"""Whether a tool worked, by what a platform or framework logged as its result.

A failure flag, `"success": false`, an `error` or a framework's words for an exception is `error`.
No result, a placeholder such as `IN_PROGRESS`, a cancellation or a time-out is `unknown`. Data, or
whatever else a lookup answers, is `ok`. Prose from a tool that acts is `ok` if it says that it was
done or gives a reference, and `error` if it says that it was not. Anything else is `unknown`,
unless the platform flags it as successful.
"""

import ast
import re
from typing import Any

from pydantic_core import to_jsonable_python

from scoring.call import ToolStatus
from scoring.formats.cells import snake
from scoring.tools import decoded

_READ = 400
"""Characters. A result says how it went at its start."""


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_STILL_RUNNING = _any_of(
    r"(in[ _-]progress|running|pending|processing|started|queued)\W*$",  # Pipecat, among others
    r"the tool call is still in progress|the tool `.*` has updated",  # LiveKit
    r".*\b(is still running|running (in the background|asynchronously))",
)
_CUT_SHORT = _any_of(
    r"(?-i:CANCELLED$|CANCELLED: this tool call)",  # Pipecat
    r"aborted\W*$|output withheld|tool '.*' timed out",  # OpenAI Agents SDK
    r"(asyncio\.)?(cancelled|timeout)error|time[d -]*out\W*$",
    r"(the |this |your )?(tool|function|request|operation|webhook|server|connection|gateway)\b"
    r"[^.]{0,60}\b(timed?[ -]?out|abandoned|interrupted)",
    r"(the |this )?(tool|function)( call| execution)? (was |has been )?(cancell?ed|aborted)",
)
_RAISED = _any_of(
    r"\W*(error|exception|traceback \(most recent)\b|[\w.]+(?-i:Error|Exception)\s*[:(]",
    r"an? (\w+ )?error (has )?occurred",  # OpenAI Agents SDK, LiveKit
    r"tool execution (was not approved|(was )?rejected|failed)|multiple handoffs detected",
    r"tool (with name )?\S+ not found|invalid json input for tool",  # The same, and ElevenLabs
    r"unknown (ai )?function|the tool returned (an invalid output|more than one agent)",  # LiveKit
    r"same tool `.*` is already running|the agent handoff was interrupted",
    r"the function `.*` (failed|is not currently available)",  # Pipecat
    r"no result returned",  # Vapi, of a tool that replied with an HTTP error
    r"(http )?(5\d\d\W*)?(internal server error|service unavailable|bad gateway)|mcp error",
    r"request failed with status|tool call (failed|error)",
)
_MAY_HAVE_LANDED = _any_of(r"abandoned|timed?[ _-]?out|deadline exceeded|HTTP 504|cancellederror")

_ASKS = _any_of(r"(^|_)(get|list|find|search|look_?up|check|fetch|query|read|retrieve|verify)(_|$)")
_ACTS = _any_of(
    r"(^|_)(book|create|add|cancel|delete|remove|update|modify|change|set|(re)?schedule|reserve"
    r"|send|submit|save|place|make|refund|pay|charge|register|transfer|confirm|move|exchange"
    r"|agendar|reservar|cancelar|crear)(_|$)"
)
_CLAUSES = re.compile(r"[.,;!\n]\s| - ")
_REFUSED = _any_of(
    r"^false$|^sorry|\bno such\b|\bno \w+( \w+)? (found|available|exists)|\bno availability",
    r"(\bnot|n't|\bnever) (be |been |yet )?(\w+ed|found|sent|made|possible|available|exist)\b",
    r"\b(could ?n[o']t|can ?not|can't|unable|unsuccessful|unavailable|went wrong|fully booked)\b",
    r"(?<!no )(?<!without )\b(fail(ed|ure)?|error|conflict)\b",
    r"\b(denied|rejected|declined|invalid|forbidden|unauthori[sz]ed|already (booked|taken))\b",
    r"\b(slot|time) (is |was )?(taken|full)\b|\bno longer available|\bno se (pudo|ha podido)\b",
)
_DONE = _any_of(
    r"\b(ok(ay)?|true|yes|done|success\w*|succeeded|all set|sent|made|paid|complete|listo|éxito)\b",
    r"\b((re)?(book|schedul)|creat|add|cancell?|delet|remov|updat|modifi|chang|reserv|submitt|sav"
    r"|plac|refund|charg|register|transferr|confirm|mov|exchang|complet|record|logg|not|receiv"
    r"|accept|initiat|process|issu|stor|forward|connect|deliver|approv|enter|arrang|appli)ed\b",
    r"\b(has|have) been \w+|\b(is|are) (now|set)\b|\b(transferring|connecting|forwarding)\b",
    r"\b(confirm|reserv|cancel|agend|cre|envi|actualiz|registr|marc|annul)(ad[oa]|ée?)\b",
    r"\b(gebucht|bestätigt|storniert|erfolgreich)\b",
)
_ENVELOPE_KEYS = frozenset({"result", "output", "response", "message", "status", "description"})


def body_of(result: Any) -> Any:
    """A result, out of the JSON string, Python repr or typed text parts that it may come in."""
    result = decoded(result)
    if isinstance(result, str) and result.startswith(("{'", "[{'")):
        try:
            return to_jsonable_python(ast.literal_eval(result), fallback=str)
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return result
    parts = [result] if isinstance(result, dict) else result
    if parts and isinstance(parts, list) and all(map(_is_text_part, parts)):
        return body_of("\n".join(part["text"] for part in parts))
    return result


def status_of(result: Any, name: str, *, succeeded: bool | None = None) -> ToolStatus:
    """`succeeded` is the platform's flag. True only says that a reply came, so that is read too."""
    stated = _stated(result, name)
    if succeeded is False or stated == "error":
        is_open = _MAY_HAVE_LANDED.search(str(result)) or _CUT_SHORT.match(_text_of(result))
        return "unknown" if is_open else "error"
    return stated or ("ok" if succeeded else "unknown")


def is_placeholder(result: Any) -> bool:
    """Whether it only stands in for a result that may come later."""
    return bool(_STILL_RUNNING.match(_text_of(result)))


def _stated(result: Any, name: str) -> ToolStatus | None:
    if isinstance(result, dict):
        if _denies_success(result):
            return "error"
        if isinstance(result.get("content"), list):  # As MCP wraps it.
            return _stated(body_of(result["content"]), name)
        if not _ENVELOPE_KEYS.issuperset(result):
            return _of_data(list(result.values()))
        if len(result) == 1 and "status" not in result:
            return _stated(body_of(*result.values()), name)
        return "unknown" if _acts(name) and is_placeholder(result) else "ok" if result else None
    if isinstance(result, list):
        return _of_data(result)
    text = "" if result is None else str(result).strip()[:_READ]
    if text in ("", "None", "null", "undefined"):
        return None
    if _RAISED.match(text):
        return "error"
    # "Pending" may be the very thing that a lookup was asked for.
    is_data = not _acts(name) and text.isalpha() and not text.isupper()
    if not is_data and (_STILL_RUNNING.match(text) or _CUT_SHORT.match(text)):
        return "unknown"
    return _told(text) if _acts(name) else "ok"


def _of_data(values: list[Any]) -> ToolStatus:
    """Data is what was asked for, unless it is only an exception's words in a wrapper."""
    return "error" if len(values) == 1 and _RAISED.match(_text_of(values[0])) else "ok"


def _told(text: str) -> ToolStatus | None:
    """What prose says of something that was to be done. The first clause that tells decides."""
    for clause in _CLAUSES.split(text.replace("’", "'")):
        if _REFUSED.search(clause):
            return "error"
        if _DONE.search(clause):
            return "ok"
    # A reference or a time is what such a tool gives back when it has worked.
    return "ok" if re.search(r"\d", text) and not re.search(r"(?i)\btry\b", text) else None


def _acts(name: str) -> bool:
    words = snake(name)
    return bool(_ACTS.search(words)) and not _ASKS.search(words)


def _denies_success(result: dict[str, Any]) -> bool:
    flagged = result.get("isError") is True or result.get("is_error") is True
    refused = result.get("success") is False or result.get("status") == "error"
    return flagged or refused or (bool(result.get("error")) and not result.get("success"))


def _text_of(result: Any) -> str:
    if isinstance(result, dict) and _ENVELOPE_KEYS.issuperset(result):
        result = result.get("status") or next(iter(result.values()), "")
    return result.strip()[:_READ] if isinstance(result, str) else ""


def _is_text_part(part: object) -> bool:
    return (
        isinstance(part, dict)
        and part.get("type") in ("text", "input_text", "output_text")
        and isinstance(part.get("text"), str)
    )
