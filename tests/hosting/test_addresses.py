from qa.addresses import DEFAULT, remember_address, site_address
from tests.support.api import api_client
from tests.support.calls import booking, store

PUBLIC = "https://qa.example.com"


def test_the_apis_links_begin_with_the_public_address_whatever_the_host(admin, agent, settings):
    settings.CALLQA_PUBLIC_URL = PUBLIC
    store(booking("c-1"))
    store(booking("c-2"))
    client = api_client(admin)
    page = client.get("/api/v1/calls/?limit=1", HTTP_HOST="localhost:81").json()
    assert page["next"].startswith(f"{PUBLIC}/api/v1/calls/?")
    call = client.get(f"/api/v1/calls/{page['results'][0]['id']}/", HTTP_HOST="localhost:81")
    assert call.json()["page"].startswith(f"{PUBLIC}/")


def test_a_link_made_without_a_request_always_has_a_host(settings, tmp_path):
    settings.CALLQA_DATA_DIR = tmp_path
    assert site_address() == DEFAULT
    remember_address("http://127.0.0.1:8123")
    assert site_address() == "http://127.0.0.1:8123"
    settings.CALLQA_PUBLIC_URL = PUBLIC
    assert site_address() == PUBLIC
