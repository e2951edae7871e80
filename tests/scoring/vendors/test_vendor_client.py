from io import BytesIO

import pytest

from scoring.vendors.client import VendorError, path
from scoring.vendors.elevenlabs import ElevenLabs
from tests.support.vendor_server import Reply


@pytest.fixture
def api(elevenlabs):
    elevenlabs.route("GET", "/agents/{name}", lambda request, name: {"id": name, **request.query})
    with ElevenLabs(elevenlabs.api_key, elevenlabs.url) as client:
        yield client


@pytest.mark.parametrize("name", ["..", "a/b?c=d#e"])
def test_an_id_stays_one_part_of_the_address(api, name):
    assert api.request("GET", path("agents", name), params={"cursor": None}) == {"id": name}


def test_a_read_outlasts_a_rate_limit_and_an_outage(api, elevenlabs):
    elevenlabs.script(Reply(status=429, headers={"Retry-After": 0}), Reply(status=503))

    assert api.request("GET", "/agents/a") == {"id": "a"}


def test_a_write_that_may_have_landed_is_not_repeated(api, elevenlabs):
    elevenlabs.script(Reply(status=503))

    with pytest.raises(VendorError, match="HTTP 503"):
        api.request("PATCH", "/agents/a", json={})
    assert len(elevenlabs.requests) == 1


def test_a_long_pause_is_left_to_the_caller(api, elevenlabs):
    elevenlabs.script(Reply(status=429, headers={"Retry-After": 600}))

    with pytest.raises(VendorError) as caught:
        api.request("GET", "/agents/a")
    assert (caught.value.retryable, caught.value.retry_after_s) == (True, 600)


def test_a_wrong_key_is_named(elevenlabs):
    with ElevenLabs("no", elevenlabs.url) as api, pytest.raises(VendorError, match="the key"):
        api.request("GET", "/agents/a")


def test_a_redirect_is_not_followed(api, elevenlabs):
    elevenlabs.script(Reply(status=302, headers={"Location": "/v1/convai/agents/b"}))

    with pytest.raises(VendorError, match="HTTP 302"):
        api.request("GET", "/agents/a")


def test_a_download_stops_at_its_limit(api, elevenlabs):
    elevenlabs.script(Reply(b"x" * 2000))

    with pytest.raises(VendorError, match="sent more than"):
        api.download("/agents/a", BytesIO(), limit=1000)
