import hashlib
import hmac
from base64 import b64encode
from datetime import timedelta
from io import BytesIO

import pytest

from qa.agents.secrets import remove_secret, set_secret
from qa.agents.services import create_agent
from qa.ingest.models import Delivery, Refusal
from qa.ingest.providers import PROVIDERS
from qa.ingest.providers.base import Incoming, RefusedError
from tests.support.webhooks import SECRET, deliver, example, signed, twilio_bodies

BODIES = {
    "elevenlabs": b'{"type": "new"}',
    "retell": b'{"event": "call_started"}',
    "vapi": b'{"message": {"type": "status-update"}}',
    "twilio": twilio_bodies()[0],
}
STATUS, DIAL = twilio_bodies()[0], twilio_bodies()[4]
TWILIO_PATH = "/webhooks/twilio/default/"
every_provider = pytest.mark.parametrize("provider", BODIES)


def assert_refused(response, cause, status=401):
    assert (response.status_code, Delivery.objects.count()) == (status, 0)
    assert cause in response.text
    assert Refusal.objects.get().cause == response.text


@pytest.mark.parametrize(
    ("provider", "header"),
    [("elevenlabs", "ElevenLabs-Signature"), ("retell", "X-Retell-Signature")],
)
def test_a_signature_that_the_vendors_own_verifier_accepts_is_accepted(
    provider, header, monkeypatch
):
    vector = example("signature_vectors")
    monkeypatch.setattr("time.time", lambda: vector["now_unix"])
    headers, body = {header: vector[header]}, vector["body"].encode()

    PROVIDERS[provider].verify(Incoming("", headers, BytesIO(body)), [vector["secret"]])
    with pytest.raises(RefusedError, match="does not match"):
        PROVIDERS[provider].verify(Incoming("", headers, BytesIO(body + b" ")), [vector["secret"]])


@pytest.mark.parametrize("sent", example("twilio_callbacks")["requests"])
def test_a_forwarded_twilio_callback_keeps_the_signature_for_its_first_address(connected, sent):
    headers = {"X-Twilio-Signature": sent["x_twilio_signature"]}
    assert_refused(deliver("twilio", sent["body"].encode(), headers=headers), "signs the address")

    headers["Callqa-Signed-Url"] = sent["url"]
    assert deliver("twilio", sent["body"].encode(), headers=headers).status_code == 200


@every_provider
def test_with_no_secret_everything_is_refused(agent, provider):
    assert_refused(deliver(provider, BODIES[provider], secret=""), "No secret is saved")


@every_provider
def test_a_wrong_secret_is_refused_and_counted(connected, provider):
    deliver(provider, BODIES[provider], secret="wrong")

    assert_refused(deliver(provider, BODIES[provider], secret="other"), "The ")
    assert Refusal.objects.get().count == 2


@every_provider
def test_a_missing_header_is_named(connected, provider):
    assert_refused(deliver(provider, BODIES[provider], headers={}), "There is no ")


@pytest.mark.parametrize(
    ("provider", "age_s", "status"),
    [
        ("elevenlabs", 1790, 200),
        ("elevenlabs", 1810, 401),
        ("elevenlabs", -1810, 401),
        ("retell", 290, 200),
        ("retell", 310, 401),
        ("retell", -310, 401),
    ],
)
def test_a_signature_is_good_for_as_long_as_the_vendor_says(connected, provider, age_s, status):
    assert deliver(provider, BODIES[provider], age_s=age_s).status_code == status


def test_the_tolerance_can_outlast_elevenlabs_last_retry(connected, settings):
    settings.CALLQA_ELEVENLABS_TOLERANCE_S = 3000

    assert deliver("elevenlabs", BODIES["elevenlabs"], age_s=2700).status_code == 200


@pytest.mark.parametrize("value", ["t=soon,v0=ab", "v0=ab", f"t={'9' * 5000},v0=ab", "é"])
def test_a_malformed_header_is_refused_without_being_quoted(connected, value):
    response = deliver("elevenlabs", b"{}", headers={"ElevenLabs-Signature": value})

    assert_refused(response, "not of the form t=…,v0=…")


def test_retells_signature_must_cover_the_time(connected):
    time = signed("retell", b"{}")["X-Retell-Signature"].partition(",")[0]
    of_body_alone = hmac.digest(SECRET.encode(), b"{}", "sha256").hex()

    response = deliver("retell", b"{}", headers={"X-Retell-Signature": f"{time},d={of_body_alone}"})

    assert_refused(response, "does not match")


def test_vapis_older_header_is_accepted(connected):
    assert deliver("vapi", BODIES["vapi"], headers={"X-Vapi-Secret": SECRET}).status_code == 200


@pytest.mark.parametrize(
    ("public", "dialled"),
    [
        ("https://qa.example.com", "https://qa.example.com"),
        ("https://qa.example.com", "https://qa.example.com:443"),
        ("https://qa.example.com:8443", "https://qa.example.com"),
        ("", "https://testserver"),
    ],
)
def test_twilios_signature_holds_when_tls_ends_at_a_proxy(connected, settings, public, dialled):
    settings.CALLQA_PUBLIC_URL, settings.SECURE_SSL_REDIRECT = public, bool(public)

    assert deliver("twilio", STATUS, url=dialled + TWILIO_PATH).status_code == 200


def test_twilios_query_is_signed_as_it_was_written(connected):
    assert deliver("twilio", DIAL, query="?z=a%20b&a=c+d%2f").status_code == 200


def test_a_repeated_twilio_field_signs_each_value_once(connected):
    text = f"http://testserver{TWILIO_PATH}CallSidCA1CallStatusbusyTagaTagb"
    mac = b64encode(hmac.digest(SECRET.encode(), text.encode(), "sha1")).decode()
    body = b"Tag=b&CallSid=CA1&Tag=a&Tag=b&CallStatus=busy"

    assert deliver("twilio", body, headers={"X-Twilio-Signature": mac}).status_code == 200


def test_twilios_json_body_is_tied_to_the_signature_by_its_hash(connected):
    body = b'{"CallSid": "CA1", "CallStatus": "busy"}'
    query = f"?bodySHA256={hashlib.sha256(body).hexdigest()}"
    mac = hmac.digest(SECRET.encode(), f"http://testserver{TWILIO_PATH}{query}".encode(), "sha256")
    headers = {
        "X-Twilio-Signature": b64encode(mac).decode(),
        "X-Twilio-Webhooks-Signature-Settings": "key=1,algorithm=HMAC_SHA256",
    }

    assert deliver("twilio", body + b" ", query=query, headers=headers).status_code == 401
    assert deliver("twilio", body, query=query, headers=headers).status_code == 200
    assert Delivery.objects.get().status == "read"


def test_both_secrets_work_during_an_overlap_and_only_for_their_agent(agent):
    create_agent(slug="other", name="Other")
    which = {"agent": agent, "name": "vapi_secret", "user": None}
    set_secret(value="old", **which)
    set_secret(value="new", overlap=timedelta(hours=1), **which)

    def status(secret, slug="default"):
        return deliver("vapi", BODIES["vapi"], secret=secret, slug=slug).status_code

    assert [status("old"), status("new"), status("new", "other")] == [200, 200, 401]
    remove_secret(only_old=True, **which)
    assert [status("old"), status("new")] == [401, 200]


def test_a_body_over_the_limit_is_refused(connected):
    assert_refused(deliver("twilio", b"x" * 100_001), "over 0.1 MB", 413)


def test_only_a_post_to_a_known_address_is_a_webhook(connected, client):
    assert deliver("vapi", b"{}", slug="nobody").status_code == 404
    assert deliver("service", b"{}").status_code == 404
    assert client.get("/webhooks/vapi/default/").status_code == 405
    unslashed = client.post("/webhooks/vapi/default", {}, headers=signed("vapi", b""))
    assert unslashed.status_code == 200
