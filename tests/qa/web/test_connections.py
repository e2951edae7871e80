import pytest
from django.urls import reverse

from qa.agents.secrets import accepted_secrets
from qa.calls.models import Call
from qa.ingest.models import Delivery, Refusal, Sender
from qa.web.connections.urls import urlpatterns
from tests.support.webhooks import BOOKED, SECRET, as_bytes, conversation, deliver, example

PAGE = "/connections/senders/elevenlabs/"


@pytest.fixture
def client(client, admin):
    client.force_login(admin)
    return client


def save_secret(client, secret=SECRET, **fields):
    return client.post(f"{PAGE}secret/", {"secret": secret, **fields}, follow=True)


def test_the_page_leads_from_an_empty_install_to_a_scored_call(client, settings):
    settings.CALLQA_PUBLIC_URL = "https://qa.example.com"
    assert "To your first scored call" in client.get("/connections/").text
    assert "https://qa.example.com/webhooks/elevenlabs/default/" in client.get(PAGE).text

    deliver("elevenlabs", example(BOOKED))
    assert "No secret is saved for this sender" in client.get("/connections/status/").text
    assert SECRET not in save_secret(client).text
    deliver("elevenlabs", example(BOOKED))

    page = client.get("/connections/").text
    assert "To your first scored call" not in page
    assert "Connected" in page
    assert "See the scored calls" in page


def test_a_secret_is_rotated_and_removed(client, agent):
    save_secret(client, "first")
    assert "is also accepted until" in save_secret(client, "second", overlap="24").text
    assert accepted_secrets(agent, "elevenlabs_secret") == ["second", "first"]

    client.post(f"{PAGE}secret/remove/", {"only_old": ""})
    assert accepted_secrets(agent, "elevenlabs_secret") == ["second"]
    client.post(f"{PAGE}secret/remove/")
    assert accepted_secrets(agent, "elevenlabs_secret") == []


def test_refusals_are_listed_until_they_are_cleared(client):
    deliver("elevenlabs", b"{}")
    assert "No secret is saved for this sender" in client.get(PAGE).text

    client.post(f"{PAGE}refusals/clear/")
    assert not Refusal.objects.exists()


def test_an_unreadable_delivery_is_shown_as_text_and_replayed(client):
    save_secret(client)
    deliver("elevenlabs", b"<script>\0")
    delivery = Delivery.objects.get()
    address = reverse("connections:delivery", args=[delivery.pk])

    assert address in client.get("/connections/deliveries/?status=unreadable").text
    page = client.get(address).text
    assert "The body is not JSON" in page
    assert "&lt;script&gt;" in page

    # As when a newer callqa can read what an older one could not.
    Delivery.objects.update(body=as_bytes(example(BOOKED)))
    client.post("/connections/deliveries/replay/")
    assert Call.objects.get().get_absolute_url() in client.get(address).text
    client.post(f"{address}discard/")
    assert (Delivery.objects.count(), Call.objects.count()) == (0, 1)


def test_a_tool_that_the_rubric_lacks_is_pointed_out(client):
    save_secret(client)
    deliver("elevenlabs", as_bytes(example(BOOKED)).replace(b"create_job", b"make_visit"))

    assert "make_visit" in client.get("/connections/").text


@pytest.mark.parametrize("path", ["", "deliveries/", *(f"senders/{one}/" for one in Sender)])
def test_a_page_takes_a_fixed_number_of_queries(client, django_assert_max_num_queries, path):
    save_secret(client)
    for number in range(3):
        deliver("elevenlabs", conversation(f"c-{number}", "elevenlabs_transfer"))

    with django_assert_max_num_queries(17):
        assert client.get(f"/connections/{path}").status_code == 200


def test_only_an_admin_may_look_or_act(client, reviewer, viewer):
    values = {"pk": 1, "sender": "vapi", "kind": "openai"}
    addresses = [
        reverse(f"connections:{url.name}", kwargs={k: values[k] for k in url.pattern.converters})
        for url in urlpatterns
    ]
    for user, refusal in ((reviewer, 403), (viewer, 403), (None, 302)):
        client.force_login(user) if user else client.logout()
        for address in addresses:
            answers = {client.get(address).status_code, client.post(address).status_code}
            assert answers - {405} == {refusal}, address
