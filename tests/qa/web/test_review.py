import json
import re

import pytest

from qa.agents.services import save_rubric
from qa.calls.models import Call
from qa.calls.rescoring import rescore
from qa.reviews.models import Claim
from qa.reviews.queue import claim
from qa.web.review.screen import AHEAD
from tests.support.calls import LINES, LOOKUPS, booking, false_booking, store
from tests.support.calls import rescore as give_scorecard
from tests.support.reviews import review

HTMX = {"headers": {"HX-Request": "true"}}


@pytest.fixture
def client(client, reviewer):
    client.force_login(reviewer)
    return client


@pytest.mark.parametrize("address", ["/review/", "/review/{}/", "/calls/{}/", "/review/queue/"])
def test_a_blind_page_is_the_same_whatever_the_verdict(client, agent, address):
    call = store(booking(), audit=True)

    def page():
        text = client.get(address.format(call.pk) + f"?scorecard={call.scorecard_id}").text
        return re.sub(r"[A-Za-z0-9]{64}", "TOKEN", text)

    clean = page()
    faulty = store(false_booking("other"), kind=Call.Kind.CHALLENGE)
    verdict = dict(faulty.scorecard.to_plain(faulty))
    assert give_scorecard(call, **verdict).caps
    assert page() == clean


def test_the_score_preview_does_not_leak_a_blind_verdict(client, agent):
    call = store(false_booking(), audit=True)
    draft = json.dumps({"scorecard": call.scorecard_id})
    response = client.post(f"/review/{call.pk}/preview/", {"draft": draft}, **HTMX)
    assert (response.status_code, str(call.score) in response.text) == (422, False)


@pytest.mark.parametrize("draft", ["", "{", "[]", '{"scorecard": "x"}', '{"scorecard": 1e99}'])
@pytest.mark.parametrize("action", ["save", "preview", "audit"])
def test_a_broken_draft_is_refused_with_its_cause(client, agent, action, draft):
    response = client.post(f"/review/{store(booking()).pk}/{action}/", {"draft": draft}, **HTMX)
    assert (response.status_code, response["Content-Type"]) == (422, "text/plain")


def test_what_callers_and_tools_say_stays_text(client, agent):
    markup = '<img src=x onerror="alert(1)">'
    tool = {"name": markup, "arguments": {markup: markup}, "result": markup}
    call = store(booking(markup, [markup, *LINES[1:]], caller=markup, tool_calls=[*LOOKUPS, tool]))
    text = client.get(call.get_absolute_url()).text
    assert "&lt;img src=x" in text
    assert "<img src=x" not in text


def test_a_viewer_reads_a_call_and_its_review_but_cannot_act(client, agent, viewer, reviewer):
    call = store(false_booking())
    review(call, reviewer, note="Heard it myself")
    client.force_login(viewer)
    text = client.get(call.get_absolute_url()).text
    assert "Heard it myself" in text
    assert 'id="decide"' not in text
    assert client.post(f"/review/{call.pk}/save/").status_code == 403


def test_an_expired_login_sends_htmx_to_the_login_page(client, agent):
    call = store(booking())
    client.logout()
    response = client.post(f"/review/{call.pk}/save/", **HTMX)
    assert response["HX-Redirect"].startswith("/login/")


def test_a_conflict_is_shown_on_its_call(client, agent):
    store(booking())
    call = store(booking(lines=[*LINES[:-1], "Quite another ending."]))
    assert "Quite another ending." in client.get(call.get_absolute_url()).text


def save(client, call, **headers):
    decided = {deduction.pk: "confirmed" for deduction in call.scorecard.deductions.all()}
    form = {"draft": json.dumps({"scorecard": call.scorecard_id, "deductions": decided})}
    headers = HTMX["headers"] | headers
    return client.post(f"/review/{call.pk}/save/", form | {"in_queue": 1}, headers=headers)


def offer_ahead(client, call):
    return {AHEAD: client.get(f"/review/{call.pk}/ahead/")[AHEAD]}


@pytest.fixture
def pair(agent):
    """Two flagged calls, in the order of the queue."""
    return [store(false_booking(name)) for name in ("later", "sooner")][::-1]


def test_looking_ahead_claims_nothing(client, pair):
    assert "<h1>later</h1>" in client.get(f"/review/{pair[0].pk}/ahead/").text
    assert not Claim.objects.exists()


def test_a_save_brings_only_the_bar_when_the_next_call_was_fetched_ahead(
    client, pair, django_assert_max_num_queries
):
    offer = offer_ahead(client, pair[0])
    with django_assert_max_num_queries(22):
        response = save(client, pair[0], **offer)
    assert response[AHEAD] == offer[AHEAD]
    assert "1 done today" in response.text
    assert "<h1>" not in response.text
    assert Claim.objects.get().call == pair[1]


def test_a_call_that_was_rescored_since_it_was_fetched_ahead_comes_whole(client, agent, pair):
    offer = offer_ahead(client, pair[0])
    text = agent.current_rubric().text.replace("slow_turn_s: 2", "slow_turn_s: 3")
    save_rubric(agent=agent, text=text, user=None)
    rescore(agent=agent, user=None)
    response = save(client, pair[0], **offer)
    assert AHEAD not in response
    assert "<h1>later</h1>" in response.text


def test_a_call_that_a_colleague_took_since_it_was_fetched_ahead_is_not_shown(client, pair, admin):
    offer = offer_ahead(client, pair[0])
    claim(pair[1], admin)
    response = save(client, pair[0], **offer)
    assert AHEAD not in response
    assert "<h1>later</h1>" not in response.text


def test_an_audit_is_blind_when_fetched_ahead(client, agent):
    current = store(false_booking("flagged"))
    store(false_booking("drawn"), audit=True)
    screen = client.get(f"/review/{current.pk}/ahead/").text
    assert "<h1>drawn</h1>" in screen
    assert "data-deduction" not in screen
    assert "machine-score" not in screen


@pytest.mark.parametrize("length", [1, 20])
def test_the_screen_takes_a_fixed_number_of_queries(
    client, agent, django_assert_max_num_queries, length
):
    store(false_booking(lines=LINES * length))
    with django_assert_max_num_queries(21):
        assert "False confirmation" in client.get("/review/").text
