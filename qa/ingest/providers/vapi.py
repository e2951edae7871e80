"""Vapi's server messages. It has no fixed signature, so the secret itself is sent."""

from collections.abc import Sequence
from typing import Any

from qa.ingest.models import Sender
from qa.ingest.providers import base
from scoring.errors import InputError
from scoring.formats import vapi


class Vapi(base.Provider):
    sender = Sender.VAPI
    event_at = ["message.type"]
    ids_at = [
        "message.call.id",
        "message.call.transport.callSid",
        "message.call.phoneCallProviderId",
    ]
    caller_at = ["message.customer.number", "message.call.customer.number"]

    def verify(self, incoming: base.Incoming, secrets: Sequence[str]) -> None:
        given = incoming.headers.get("X-Vapi-Secret", "").strip()
        if not given:
            header = incoming.header("Authorization", "Give the server a Bearer Token credential.")
            scheme, _, token = header.partition(" ")
            given = token.strip() if scheme.lower() == "bearer" else header
        base.require_match(given, secrets, "The token is not the secret that is saved here.")

    def read(self, data: dict[str, Any]) -> base.Content:
        kind = base.texts_at(data, self.event_at)
        if not kind:
            raise InputError("the body has no message.type, so it is not a Vapi server message")
        if kind != [vapi.REPORT]:
            raise base.no_use()
        return vapi.read(data)
