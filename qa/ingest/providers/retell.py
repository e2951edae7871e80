"""Retell's webhooks. `call_ended` and `call_analyzed` both hold the call."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

from qa.ingest.models import Sender
from qa.ingest.providers import base
from scoring.errors import InputError
from scoring.formats import retell

HEADER = "X-Retell-Signature"
TOLERANCE_S = 300


class Retell(base.Provider):
    sender = Sender.RETELL
    event_at = ["event"]
    ids_at = ["call.call_id", "call.telephony_identifier.twilio_call_sid"]
    caller_at = ["call.from_number"]

    def verify(self, incoming: base.Incoming, secrets: Sequence[str]) -> None:
        header = incoming.header(HEADER, "Retell signs every event, so something removed it.")
        if not (parts := re.fullmatch(r"v=([0-9]{1,18}),\s*d=(\w+)", header)):
            raise base.RefusedError(f"The {HEADER} header is not of the form v=…,d=…")
        end = [parts[1].encode()]
        expected = (base.signature(key, chain(incoming.blocks(), end)).hex() for key in secrets)
        base.require_match(parts[2], expected)
        base.require_recent(int(parts[1]) / 1000, TOLERANCE_S)

    def read(self, data: dict[str, Any]) -> base.Content:
        if not data.get("event"):
            raise InputError("the body has no event, so it is not from Retell’s webhook")
        if data["event"] not in retell.FINAL_EVENTS:
            raise base.no_use()
        return retell.read(data)
