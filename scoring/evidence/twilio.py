"""Twilio's callbacks: call status, a forwarded Dial result, and recordings.

Each leg keeps its furthest status, a Dial result outranks the dialled leg's own, and a leg that
completed without being bridged is a failed transfer.
"""

from collections.abc import Mapping
from typing import Any

from scoring.errors import InputError
from scoring.evidence import Evidence, read_evidence
from scoring.formats.payload import NotACallError, present

REACHED = ("completed", "answered")


def read_callback(form: Mapping[str, str]) -> Evidence:
    """What a decoded callback says, keyed by the CallSid of the call that the agent answered."""
    fields = {name: text for name in form if (text := form[name].strip())}
    if "CallSid" not in fields:
        raise InputError("this is not a Twilio voice callback: it has no CallSid")
    if "DialCallStatus" in fields:
        return read_evidence({"call_id": fields["CallSid"], "telephony": [_dial_result(fields)]})
    evidence: dict[str, Any] = {"call_id": fields.get("ParentCallSid", fields["CallSid"])}
    if "CallStatus" in fields:
        evidence["telephony"] = [_status(fields)]
    if "RecordingSid" in fields:
        evidence["recording"] = _recording(fields)
    if len(evidence) == 1:
        raise NotACallError("this Twilio callback reports no status, Dial result or recording")
    return read_evidence(evidence)


def _status(fields: dict[str, str]) -> dict[str, Any]:
    return present(
        kind="transfer" if "ParentCallSid" in fields else "status",
        status=fields["CallStatus"].lower(),
        leg=fields["CallSid"],
        sequence=fields.get("SequenceNumber"),
        at=fields.get("Timestamp"),
        duration_s=fields.get("CallDuration"),  # `Duration` is in billed minutes.
    )


def _dial_result(fields: dict[str, str]) -> dict[str, Any]:
    status = fields["DialCallStatus"].lower()
    # Voicemail that picks up a screened leg completes it, yet the caller reaches nobody.
    if status in REACHED and fields.get("DialBridged", "").lower() == "false":
        status = "not-bridged"
    return present(
        kind="transfer",
        status=status,
        leg=fields.get("DialCallSid"),
        is_dial_result=True,
        at=fields.get("Timestamp"),
        duration_s=fields.get("DialCallDuration"),
    )


def _recording(fields: dict[str, str]) -> dict[str, Any]:
    duration = fields.get("RecordingDuration", "")
    return present(
        sid=fields["RecordingSid"],
        account_sid=fields.get("AccountSid"),
        status=fields.get("RecordingStatus"),
        started_at=fields.get("RecordingStartTime"),
        duration_s=None if duration.startswith("-") else duration,
        channels=fields.get("RecordingChannels"),
    )
