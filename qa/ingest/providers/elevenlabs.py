"""ElevenLabs' post-call webhooks: the transcript, the audio, and a call that failed to start."""

import re
from base64 import b64decode
from collections.abc import Sequence
from itertools import chain
from typing import Any

from django.conf import settings

from qa.ingest.models import Sender
from qa.ingest.providers import base
from scoring.call import Name
from scoring.errors import InputError
from scoring.formats import NotACallError, elevenlabs
from scoring.formats.payload import Payload

HEADER = "ElevenLabs-Signature"
TRANSCRIPT = "post_call_transcription"


class _AudioData(Payload):
    conversation_id: Name
    full_audio: str = ""


class ElevenLabs(base.Provider):
    sender = Sender.ELEVENLABS
    max_bytes = settings.CALLQA_MAX_REQUEST_BYTES
    event_at = ["type"]
    ids_at = ["data.conversation_id", "data.metadata.phone_call.call_sid"]
    caller_at = [
        "data.metadata.phone_call.external_number",
        "data.conversation_initiation_client_data.dynamic_variables.system__caller_id",
        # A call that failed to start was outbound, so the customer is the one dialled.
        "data.metadata.body.To",
        "data.metadata.body.to_number",
    ]

    def verify(self, incoming: base.Incoming, secrets: Sequence[str]) -> None:
        header = incoming.header(HEADER, "Set the webhook’s authentication to HMAC.")
        parts = dict(re.findall(r"(\w+)=([^,\s]+)", header))
        if not re.fullmatch(r"[0-9]{1,15}", signed_at := parts.get("t", "")) or "v0" not in parts:
            raise base.RefusedError(f"The {HEADER} header is not of the form t=…,v0=…")
        start = [f"{signed_at}.".encode()]
        expected = (base.signature(key, chain(start, incoming.blocks())).hex() for key in secrets)
        base.require_match(parts["v0"], expected)
        base.require_recent(int(signed_at), settings.CALLQA_ELEVENLABS_TOLERANCE_S)

    def read(self, data: dict[str, Any]) -> base.Content:
        kind = data.get("type")
        if kind == "post_call_audio":
            return _audio(_AudioData.model_validate(data.get("data")))
        if kind == "call_initiation_failure":
            reason = next(iter(base.texts_at(data, ["data.failure_reason"])), "unknown")
            raise NotACallError(f"an outbound call did not start ({reason[:60]})")
        if not kind:
            raise InputError("the body has no type, so it is not an ElevenLabs event")
        if kind != TRANSCRIPT:
            raise base.no_use()
        if not isinstance(data.get("data"), dict):
            raise InputError("data: expected the conversation")
        try:
            return elevenlabs.read(data)
        except NotACallError as error:
            # This event promises a call, so its absence must be seen and not passed over.
            raise InputError(str(error)) from error


def _audio(data: _AudioData) -> base.Audio:
    if not data.full_audio:
        raise NotACallError(
            "it holds no audio, and an address in a payload is never followed. "
            "With an API key, the recording is fetched when a reviewer asks for it"
        )
    try:
        return base.Audio(data.conversation_id, b64decode(data.full_audio, validate=True))
    except ValueError as error:
        raise InputError("data.full_audio is not base64") from error
