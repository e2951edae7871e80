"""Wren's request handlers: what stands between a tool call and the CRM."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from scoring.regression.agents.protocol import Context
from scoring.regression.crm.errors import CrmError, CrmTimeoutError
from scoring.regression.crm.fake import FakeCrm

Json = dict[str, Any]


def handle(tool: str, arguments: Json, context: Context) -> Any:
    """Answer one tool call. A failure is a reply with an `error`, never an exception."""
    try:
        if tool in _GUARDED:
            return _GUARDED[tool](context.crm, arguments)
        return _with_retry(context.crm, tool, arguments)
    except CrmError as error:
        return {"error": str(error), "crm_is_down": error.status >= 500}
    except (KeyError, TypeError, ValueError) as error:
        return {"error": f"Missing or bad argument: {error}", "crm_is_down": False}


def _with_retry(
    crm: FakeCrm, operation: str, arguments: Json, landed: Callable[[], Json | None] | None = None
) -> Any:
    """Try twice. After a time-out a write may have landed, so `landed` looks before it repeats."""
    try:
        return crm.call(operation, arguments)
    except CrmTimeoutError:
        if operation.startswith(("create_", "send_")) and landed is None:
            raise
        if landed and (result := landed()):
            return result
    except CrmError as error:
        if error.status < 500:
            raise
    return crm.call(operation, arguments)


def _same_time(first: str, second: str) -> bool:
    return datetime.fromisoformat(first) == datetime.fromisoformat(second)


def _require_open_slot(crm: FakeCrm, arguments: Json) -> None:
    window = {"start": arguments["start"], "end": arguments["end"]}
    slots = _with_retry(crm, "check_availability", window)["slots"]
    if not any(_same_time(slot["start"], window["start"]) for slot in slots):
        raise CrmError("That window is not open", 409)


def _create_job(crm: FakeCrm, arguments: Json) -> Any:
    customer = {"customer_id": arguments["customer_id"]}

    def landed() -> Json | None:
        for visit in _with_retry(crm, "list_appointments", customer)["appointments"]:
            if _same_time(visit["start"], arguments["start"]):
                ids = {key: visit[key] for key in ("job_id", "appointment_id")}
                return {"status": "job_created", **ids}
        return None

    if _with_retry(crm, "lookup_customer", customer).get("do_not_service"):
        raise CrmError("The office must approve visits for this customer", 403)
    _require_open_slot(crm, arguments)
    return _with_retry(crm, "create_job", arguments, landed)


def _reschedule(crm: FakeCrm, arguments: Json) -> Any:
    _require_open_slot(crm, arguments)
    return _with_retry(crm, "reschedule_appointment", arguments)


_GUARDED = {"create_job": _create_job, "reschedule_appointment": _reschedule}
