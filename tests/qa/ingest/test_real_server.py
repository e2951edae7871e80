"""Every vendor example, through waitress and a real socket."""

import re
import threading
from base64 import b64encode
from contextlib import closing
from http.client import HTTPConnection
from uuid import uuid4

import httpx2
import pytest
from django.db import connection
from fastapi import BackgroundTasks, FastAPI
from fastapi.testclient import TestClient
from waitress.server import create_server

from qa.accounts.tokens import create_token
from qa.calls.models import Call
from qa.calls.rows import load_call
from qa.ingest.models import Delivery, Recording
from qa.wsgi import application
from tests.support.processes import ROOT
from tests.support.webhooks import (
    EXAMPLES,
    as_bytes,
    content_type,
    example,
    signed,
    twilio_bodies,
)

EVERY_EXAMPLE = [
    *(("twilio", body) for body in twilio_bodies()),
    *(
        (provider, path.read_bytes())
        for provider in ("elevenlabs", "retell", "vapi")
        for path in sorted(EXAMPLES.glob(f"{provider}_*.json"))
    ),
]


@pytest.fixture
def host(transactional_db, connected):
    def app(environ, start_response):
        try:
            return application(environ, start_response)
        finally:
            connection.close()

    channels = {}
    server = create_server(app, map=channels, host="127.0.0.1", port=0, threads=1)
    loop = threading.Thread(target=server.run, daemon=True)
    loop.start()
    yield f"127.0.0.1:{server.effective_port}"
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(lambda: server.asyncore.close_all(channels))
    loop.join(5)


def post(host, provider, body, *, chunked=False, headers=None, **signing):
    path = f"/webhooks/{provider}/default/"
    if headers is None:
        headers = signed(provider, body, f"http://{host}{path}", **signing)
    pieces = (body[start : start + 50_000] for start in range(0, len(body), 50_000))
    with closing(HTTPConnection(host)) as server:
        headers = headers | {"Content-Type": content_type(provider)}
        server.request("POST", path, pieces if chunked else body, headers)
        return server.getresponse().status


def test_every_example_goes_in_when_it_is_signed_and_only_then(host):
    for provider, body in EVERY_EXAMPLE:
        assert post(host, provider, body, headers={}) == 401
        assert post(host, provider, body, secret="wrong") == 401
        if provider in ("elevenlabs", "retell"):
            assert post(host, provider, body, age_s=3600) == 401
    assert not Delivery.objects.exists()

    assert [post(host, *sent) for sent in EVERY_EXAMPLE] == [200] * 14

    not_read = Delivery.objects.exclude(status="read").values_list("event", "status")
    assert list(not_read) == [("call_initiation_failure", "ignored")]
    assert Call.objects.count() == Call.objects.filter(status="scored").count() == 7
    booked = load_call(Call.objects.get(external_id=Recording.objects.get().external_id))
    assert [event.status for event in booked.telephony] == ["completed"]


@pytest.mark.parametrize("size", [1000, 4 * 10**6])
def test_chunked_audio_arrives_whole_and_is_kept_once(host, settings, size):
    event, audio = example("elevenlabs_audio"), bytes(range(250)) * (size // 250)
    event["data"]["full_audio"] = b64encode(audio).decode()

    assert post(host, "elevenlabs", as_bytes(event), chunked=True) == 200

    (file,) = (path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file())
    assert (file.read_bytes(), str(file)) == (audio, Recording.objects.get().file.path)


def test_the_documented_fastapi_lines_settle_an_abandoned_write(host, admin):
    post(host, "elevenlabs", as_bytes(example("elevenlabs_workflow_abandoned_write")))
    call = Call.objects.get()
    write = call.tool_calls.get(status="unknown")
    assert "write_unknown" in call.criteria
    lines = re.search(r"```python\n(.*?)```", (ROOT / "docs/connecting.md").read_text(), re.S)[1]
    service = {
        "app": FastAPI(),
        "TOOLS": {write.name: lambda **_: {"status": "rescheduled", "appointment_id": 7}},
        "CALLQA_URL": f"http://{host}",
        "CALLQA_TOKEN": create_token(user=admin, name="service", by=None),
        "httpx2": httpx2,
        "uuid4": uuid4,
        "BackgroundTasks": BackgroundTasks,
    }
    exec(lines, service)

    TestClient(service["app"]).post(
        f"/tools/{write.name}", params={"conversation_id": call.external_id}, json=write.arguments
    )

    call.refresh_from_db()
    settled = call.tool_calls.get(name=write.name)
    assert (settled.pk, settled.status, settled.reported_by) == (write.pk, "ok", "service")
    assert "write_unknown" not in call.criteria
    assert call.scorecards.count() == 2
