"""Twilio's callbacks: call status, recordings, and a Dial result that the user forwards."""

import hashlib
from base64 import b64encode
from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qs, parse_qsl, urlsplit

from qa.ingest.models import Sender
from qa.ingest.providers import base
from scoring.evidence.twilio import read_callback

HEADER = "X-Twilio-Signature"
SETTINGS_HEADER = "X-Twilio-Webhooks-Signature-Settings"
FORWARDED_HEADER = "Callqa-Signed-Url"
"""A forwarded copy stays signed for the address that Twilio first sent it to."""
WRONG_SIGNATURE = (
    "The signature does not match. Twilio signs the address too: check the auth token, "
    "and that CALLQA_PUBLIC_URL is the start of the address that Twilio was given."
)
_PORTS = {"http": 80, "https": 443}


class Twilio(base.Provider):
    sender = Sender.TWILIO
    max_bytes = 10**5
    event_at = ["DialCallStatus", "RecordingStatus", "CallStatus"]
    ids_at = ["CallSid", "ParentCallSid"]
    caller_at = ["From"]

    def verify(self, incoming: base.Incoming, secrets: Sequence[str]) -> None:
        given = incoming.header(HEADER, "If you forward a callback, forward that header too.")
        url, body = (
            incoming.headers.get(FORWARDED_HEADER, incoming.url),
            b"".join(incoming.blocks()),
        )
        is_sha256 = "HMAC_SHA256" in incoming.headers.get(SETTINGS_HEADER, "")
        try:
            spellings, body_hash = _spellings(url), parse_qs(urlsplit(url).query).get("bodySHA256")
        except ValueError:
            raise base.RefusedError(f"The {FORWARDED_HEADER} header is not an address.") from None
        if body_hash:
            base.require_match(body_hash[0], [hashlib.sha256(body).hexdigest()])
        fields = "" if body_hash else "".join(map("".join, sorted(set(_fields(body)))))
        signatures = (
            base.signature(key, [f"{spelling}{fields}".encode()], "sha256" if is_sha256 else "sha1")
            for key in secrets
            for spelling in spellings
        )
        base.require_match(given, (b64encode(one).decode() for one in signatures), WRONG_SIGNATURE)

    def decode(self, body: bytes) -> dict[str, Any]:
        return super().decode(body) if body.lstrip().startswith(b"{") else dict(_fields(body))

    def read(self, data: dict[str, Any]) -> base.Content:
        if "CallSid" not in data and "AccountSid" in data:
            raise base.no_use()
        return read_callback({name: str(text) for name, text in data.items() if text is not None})


def _fields(body: bytes) -> list[tuple[str, str]]:
    return parse_qsl(body.decode(errors="replace"), keep_blank_values=True)


def _spellings(url: str) -> set[str]:
    """Twilio signs with the port or without, and a proxy may have hidden that it was https."""
    parts = urlsplit(url)
    host = parts.netloc.removesuffix(f":{parts.port}")
    return {url} | {
        parts._replace(scheme=scheme, netloc=netloc).geturl()
        for scheme in {parts.scheme, "https"} & _PORTS.keys()
        for netloc in (host, f"{host}:{parts.port or _PORTS[scheme]}")
    }
