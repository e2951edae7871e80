import csv
import io
import json
import re
from html import unescape

import pytest
from django.urls import reverse

from qa.accounts.models import AuditEvent
from qa.agents.judges import record_spend
from qa.calls.filters import ORDERS, REVIEW_STATES, CallFilter
from qa.calls.models import Call
from qa.calls.storing import store_calls
from scoring.llm import Usage
from tests.support.calls import LINES, booking, false_booking, store
from tests.support.reviews import audit, review
from tests.support.users import make_user

BY_EITHER_VERDICT = [
    *["band=failed", "band=excellent", "status=scored", "criterion=false_confirmation"],
    *["cap=any", "cap=none", "dimension=accuracy", "score_from=80", "score_below=80"],
    *["partly_checked=true", "partly_checked=false"],
]
BY_VERDICT = [
    *(f"order={name}" for name in ORDERS),
    *(f"review={name}" for name in REVIEW_STATES),
    *(whose + query for whose in ("", "standing_") for query in BY_EITHER_VERDICT),
    *["outcome=booked", "intent=booking"],
    *["confirmed=false_confirmation", "rejected=false_confirmation"],
]
VERDICT_COLUMNS = (
    *("scorecard", "score", "band", "outcome", "intent", "criteria", "caps", "status"),
    *("standing_score", "standing_band", "standing_criteria", "standing_caps"),
)


@pytest.fixture
def page_of(client):
    def get(user, query=""):
        client.force_login(user)
        response = client.get(f"/calls/?{query}")
        assert response.status_code == 200
        return re.sub(r"\w{64}", "token", response.text)

    return get


def listed(html):
    return re.findall(r"data-line>([^<]+)<", html)


def exported(client, query="", file_format="jsonl"):
    return client.post(f"/calls/export/?{query}", {"format": file_format}).getvalue().decode()


def test_a_line_shows_the_standing_verdict_beside_the_machines_score(page_of, viewer, reviewer):
    call = store(false_booking())
    assert "<b>Cap</b> False confirmation" in page_of(viewer)
    review(call, reviewer, "rejected", added=[{"criterion": "invented_price"}])
    html = page_of(viewer, "standing_criterion=invented_price")
    assert re.findall(r'call-score">([\d.]+)', html) == ["50.0"]
    assert re.findall(r"<b>Cap</b> ([\w ]+)", html) == ["Invented price"]
    assert f"machine: {call.score:.1f}" in html
    assert "provisional" in html
    assert "11:00 CDT" in html


def test_no_page_or_export_changes_with_the_verdict_of_a_blind_call(client, page_of, reviewer):
    names = {query.split("=")[0] for query in BY_VERDICT}
    assert names == CallFilter.base_filters.keys() - CallFilter.safe_while_blind
    blind, clean = store(false_booking("blind"), audit=True), store(booking("open"))
    review(store(false_booking("capped")), reviewer)

    def everything():
        pages = [page_of(reviewer, query) for query in ["", "q=blind", *BY_VERDICT]]
        return pages, exported(client), exported(client, "cap=any", "csv")

    as_failed = everything()
    Call.objects.filter(pk=blind.pk).update(
        partly_checked=not blind.partly_checked,
        reviewed_score=12,
        review_state="reviewed",
        confirmed_criteria=["false_confirmation"],
        rejected_criteria=["false_confirmation"],
        **{name: getattr(clean, name) for name in VERDICT_COLUMNS},
    )
    assert everything() == as_failed


def test_a_blind_call_is_listed_until_a_verdict_is_asked_for(page_of, reviewer, viewer):
    call = store(false_booking("blind"), audit=True)
    assert (
        listed(page_of(reviewer)) == listed(page_of(reviewer, "review=awaiting_audit")) == ["blind"]
    )
    for query in ("cap=any", "cap=none", "order=lowest"):
        html = page_of(reviewer, query)
        assert not listed(html)
        assert "1 awaiting your blind audit" in html
    assert listed(page_of(viewer, "cap=any")) == ["blind"]

    second = make_user("second")
    audit(call, reviewer)
    Call.objects.update(audits_due=1)
    assert listed(page_of(reviewer, "cap=any")) == ["blind"]
    assert not listed(page_of(second, "cap=any"))


@pytest.mark.parametrize("order", ["newest", "lowest"])
def test_paging_through_ties_visits_each_call_once_both_ways(page_of, viewer, agent, order):
    store_calls(agent=agent, calls=[booking(f"c-{n}", tool_calls=None) for n in range(65)])

    def walk(html, direction):
        while link := re.search(rf'rel="{direction}"[^>]*href="\?([^"]+)"', html):
            html = page_of(viewer, unescape(link[1]))
            yield html

    forwards = [first := page_of(viewer, f"order={order}"), *walk(first, "next")]
    assert [len(listed(html)) for html in forwards] == [30, 30, 5]
    assert len({name for html in forwards for name in listed(html)}) == 65
    assert list(map(listed, walk(forwards[-1], "prev"))) == list(map(listed, forwards[1::-1]))
    assert listed(page_of(viewer, f"order={order}&after=nonsense")) == listed(first)


def test_callers_words_stay_text_and_the_match_is_marked(page_of, viewer):
    store(booking("<i>", (*LINES[:5], "<script>x</script> the furnace")))
    html = page_of(viewer, "q=furnaces")
    assert "&lt;script&gt;x&lt;/script&gt; the <mark>furnace</mark>" in html
    assert "<i>" not in html
    assert "<mark>warm</mark>" in page_of(viewer, "q=warming")


def test_empty_and_mistaken_lists_say_so(client, page_of, admin):
    assert "No calls yet" in page_of(admin)
    store(booking())
    assert "No call matches" in page_of(admin, "q=zebra")
    assert "great is not one of the available choices" in page_of(admin, "band=great")
    assert client.get("/calls/?q=&band=good&cap=").url == "/calls/?band=good"


def test_waiting_calls_a_reached_limit_and_conflicts_are_announced(page_of, admin, agent):
    store(booking())
    assert 'class="notice warn' not in page_of(admin)
    agent.judge_kind = "claude"
    agent.save()
    record_spend(agent=agent, usage=Usage(cost_usd=25))
    store(booking("later"))
    store(booking(lines=LINES[:5]))
    html = page_of(admin)
    assert "reached its spending limit of $25.00" in html
    assert "1 call is waiting to be scored" in html
    assert "1 call came under an id" in html


@pytest.mark.parametrize(("choice", "calls"), [({}, 2), ({"discard": ""}, 1)])
def test_an_admin_settles_a_conflict(client, admin, reviewer, choice, calls):
    conflict = store(booking()).source_events.filter(kind="conflict")
    store(booking(lines=(*LINES[:5], "Other words.")))
    url = f"/calls/conflicts/{conflict.get().pk}/"
    client.force_login(reviewer)
    assert "+caller: Other words." in client.get("/calls/conflicts/").text
    assert client.post(url, choice).status_code == 403
    client.force_login(admin)
    assert "No conflicts" in client.post(url, choice, follow=True).text
    assert Call.objects.filter(status="scored").count() == calls


def test_export_follows_the_filter_and_is_recorded_without_the_search(client, viewer):
    store(booking("clean"))
    store(false_booking("=capped"))
    client.force_login(viewer)
    (record,) = map(json.loads, exported(client, "cap=any&q=5125550142").splitlines())
    assert (record["id"], record["scorecard"]["score"]) == (
        "=capped",
        Call.objects.get(external_id="=capped").score,
    )
    event = AuditEvent.objects.get(action="calls.exported")
    assert (event.user, event.details["filters"]) == (viewer, ["cap", "q"])
    assert "5550142" not in str(event.details)
    rows = csv.DictReader(io.StringIO(exported(client, file_format="csv")))
    assert [row["call_id"] for row in rows] == ["'=capped", "clean"]
    assert client.post("/calls/export/?band=great").status_code == 302


def test_all_calls_returns_to_the_list_as_it_was_even_after_a_save(client, page_of, reviewer):
    call, query = store(false_booking()), "cap=any&q=warm+air&order=lowest"
    url = unescape(re.search(r'href="([^"]*)" data-line', page_of(reviewer, query))[1])
    decided = dict.fromkeys(call.scorecard.deductions.values_list("pk", flat=True), "confirmed")
    saved = client.post(
        reverse("review:save", args=[call.pk]),
        {"draft": json.dumps({"scorecard": call.scorecard_id, "deductions": decided})},
        headers={"HX-Request": "true", "HX-Current-URL": f"http://testserver{url}"},
    )
    assert call.reviews.exists()
    for page in (client.get(url), saved):
        assert f'<a href="/calls/?{query}">← All calls' in unescape(page.text)


def test_excerpt_marks_the_match_however_it_is_accented(page_of, viewer):
    store(booking(lines=(*LINES[:5], "¿Cuándo viene el plomero?")))
    assert "<mark>Cuándo</mark>" in page_of(viewer, "q=cuando")
    assert "<mark>plomero</mark>" in page_of(viewer, "q=“plómero”")
