"""The vendors' example bodies, signed as each vendor signs them."""

import hashlib
import hmac
import json
import time
import wave
from base64 import b64encode
from io import BytesIO
from pathlib import Path
from urllib.parse import parse_qsl

from django.test import Client

EXAMPLES = Path(__file__).parents[1] / "fixtures" / "vendors"
SECRET = "example-secret"
PROVIDERS = ("elevenlabs", "retell", "vapi", "twilio")
SECRETS = {f"CALLQA_{provider.upper()}_SECRET": SECRET for provider in PROVIDERS}
BOOKED = "elevenlabs_booked_tool_retry"


def example(name):
    return json.loads((EXAMPLES / f"{name}.json").read_text())


def twilio_bodies():
    return [request["body"].encode() for request in example("twilio_callbacks")["requests"]]


def conversation(call_id, name=BOOKED, call_sid=None):
    """An example transcript event under ids of its own."""
    event = example(name)
    event["data"]["conversation_id"] = call_id
    event["data"]["metadata"]["phone_call"]["call_sid"] = call_sid or f"CA-{call_id}"
    return event


def as_bytes(body):
    return body if isinstance(body, bytes) else json.dumps(body).encode()


def signed(provider, body, url="", secret=SECRET, age_s=0):
    """The headers that the vendor would send."""
    key, now = secret.encode(), time.time() - age_s
    if provider == "twilio":
        fields = sorted(set(parse_qsl(body.decode(), keep_blank_values=True)))
        text = url + "".join(name + value for name, value in fields)
        return {"X-Twilio-Signature": b64encode(hmac.digest(key, text.encode(), "sha1")).decode()}
    if provider == "elevenlabs":
        mac = hmac.new(key, b"%d.%s" % (now, body), hashlib.sha256)
        return {"ElevenLabs-Signature": f"t={int(now)},v0={mac.hexdigest()}"}
    if provider == "retell":
        mac = hmac.new(key, b"%s%d" % (body, now * 1000), hashlib.sha256)
        return {"X-Retell-Signature": f"v={int(now * 1000)},d={mac.hexdigest()}"}
    return {"Authorization": f"Bearer {secret}"}


def content_type(provider):
    return "application/x-www-form-urlencoded" if provider == "twilio" else "application/json"


def deliver(provider, body, *, slug="default", query="", headers=None, **signing):
    """Post as a stranger with no CSRF token. `headers` replaces the signature."""
    body, path = as_bytes(body), f"/webhooks/{provider}/{slug}/{query}"
    if headers is None:
        headers = signed(provider, body, **{"url": f"http://testserver{path}"} | signing)
    client = Client(enforce_csrf_checks=True)
    return client.post(path, body, content_type(provider), headers=headers)


def silence(seconds):
    """A WAV file."""
    with wave.open(file := BytesIO(), "wb") as audio:
        audio.setparams((1, 1, 8000, 0, "NONE", ""))
        audio.writeframes(b"\x80" * 8000 * seconds)
    return file.getvalue()
