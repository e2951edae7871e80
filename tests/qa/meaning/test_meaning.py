"""Search by meaning and the topics of unmet requests, with the real model on constructed calls."""

import re
import weakref
from datetime import date, timedelta

import pytest
from django.db.models.functions import Now
from playwright.sync_api import expect

from qa.calls.models import Call
from qa.ingest.corrections import Wording, correct_turns
from qa.insights.history import History
from qa.insights.models import DayTotal
from qa.meaning import index
from qa.meaning.index import index_meanings
from qa.meaning.models import CallVectors
from qa.meaning.topics import Request, anonymous_words
from qa.privacy.deletion import delete_calls
from qa.privacy.expiry import expire_calls
from qa.scenarios.models import Scenario
from scoring.call import RECORDING
from scoring.meaning import model
from tests.support.api import api_client
from tests.support.browser import assert_accessible, log_in
from tests.support.calls import LINES, booking, store
from tests.support.insights import JULY
from tests.support.jobs import run_now

REQUESTS = {
    "refund-1": "Hi, this is Dana Pruitt. I want my money back for last week's repair.",
    "refund-2": "I'd like a refund for the repair.",
    "refund-3": "Can you refund what I paid for the repair?",
    "refund-4": "Please refund the 200 dollars for my repair.",
    "solar": "Do you put solar panels on roofs?",
}


def turned_away(call_id, request, **fields):
    lines = ("Juniper Creek, how can I help?", request, "I'm afraid I can't do that.", "Okay, bye.")
    return booking(call_id, lines, tool_calls=[], outcome="declined", **fields)


@pytest.fixture
def calls(agent):
    own = {"metadata": {"source": RECORDING, "clinic": "Northside"}}
    made = {name: store(turned_away(name, text, **own)) for name, text in REQUESTS.items()}
    made["booked"] = store(booking("booked", variables={"clinic": "Harbour"}))
    run_now(index_meanings)
    return made


def found(client, **query):
    return [line.call_id for line in client.get("/calls/", query).context["lines"]]


def test_the_api_pages_through_a_search_by_meaning_and_says_when_it_cannot(calls, client, admin):
    client.force_login(admin)
    api, about = api_client(admin), "callers who wanted a refund"
    first = api.get("/api/v1/calls/", {"about": about, "limit": 3}).json()
    listed = [call["id"] for call in first["results"] + api.get(first["next"]).json()["results"]]
    assert listed == found(client, about=about)
    assert sorted(listed) == [name for name in REQUESTS if name != "solar"]
    refused = api.get("/api/v1/calls/", {"like": "999999:1"})
    assert (refused.status_code, "not stored here" in refused.text) == (400, True)


def test_export_that_ends_before_this_week_has_topics(calls, client, admin):
    Call.objects.update(started_at=Now() - timedelta(days=10))
    client.force_login(admin)
    shown = client.get("/").context["unmet"]
    assert [topic.unmet.count for topic, _ in shown["topics"]] == [4]


@pytest.mark.parametrize("days", [4, 10, 100])
def test_one_late_call_does_not_take_the_week_away(days, calls, client, admin):
    Call.objects.exclude(external_id="booked").update(started_at=Now() - timedelta(days=days + 3))
    Call.objects.filter(external_id="booked").update(started_at=Now())
    client.force_login(admin)
    shown = client.get("/").context["unmet"]
    assert [topic.unmet.count for topic, _ in shown["topics"]] == [4]


@pytest.mark.parametrize(
    ("daily", "last"), [([50] * 9 + [1], 10), ([500, *[0] * 8, 20], 10), ([9] * 7 + [0, 0, 1], 7)]
)
def test_the_week_follows_steady_or_new_traffic(daily, last):
    days = enumerate(daily, 1)
    totals = [DayTotal(day=date(2026, 7, day), counts={"calls": n}) for day, n in days if n]
    assert History(None, JULY, None, totals, 0).latest_week().last.day == last


@pytest.mark.parametrize(
    ("said", "examples"),
    [
        (
            ["Do you do Invisalign?", "Is Invisalign covered?"],
            ["Do you do Invisalign?", "Is Invisalign covered?"],
        ),
        (
            ["Do you do Invisalign?", "Dr Wu said to ask about Invisalign."],
            ["Do you do Invisalign?"],
        ),
        (["This is Dana Pruitt, on 555 0142.", "I'm Dana Pruitt."], ["This is …, on ….", "I'm …."]),
        (["Do you take Aetna?", "Do you take Cigna?"], ["Do you take …?"]),
    ],
)
def test_examples_keep_what_callers_share_and_lose_what_names_one(said, examples):
    assert anonymous_words([Request(n, 2, words, "") for n, words in enumerate(said)]) == examples


def test_vectors_follow_corrections_expiry_and_erasure(calls, client, admin, agent):
    client.force_login(admin)
    assert found(client, about="quiere energía fotovoltaica en el tejado") == ["solar"]
    assert found(client, about="agents who wanted a refund") == []

    solar = calls["solar"]
    said = {2: Wording("caller", "My toilet is overflowing.")}
    correct_turns(call=solar, turns=said, seen=solar.transcript_fingerprint, user=admin)
    expire_calls(agent, [calls["refund-1"].pk])
    delete_calls([calls["refund-2"].pk])
    left = CallVectors.objects.values_list("call__external_id", flat=True)
    assert set(left) == {"refund-3", "refund-4", "booked"}
    assert "1 more is not yet indexed" in client.get("/calls/?about=solar+panels").text
    assert "That turn is not stored" in client.get(f"/calls/?like={calls['refund-1'].pk}:2").text

    run_now(index_meanings)
    assert found(client, about="solar panels") == []
    assert found(client, about="a blocked toilet") == ["solar"]


def test_the_model_is_let_go_once_it_is_idle(monkeypatch):
    held = weakref.ref(model.WHOLE_MODEL.load())
    monkeypatch.setattr(model, "HELD_S", 0)
    model.encode(["Is anybody there?"])
    model._let_go()
    assert held() is None


def test_words_that_change_while_they_are_encoded_leave_no_vectors(agent, monkeypatch):
    call = store(booking())

    def encode(texts):
        expire_calls(agent, [call.pk])
        return model.encode(texts)

    monkeypatch.setattr(index, "encode", encode)
    assert index.index_batch(agent.pk) == 1
    assert not CallVectors.objects.exists()


def test_only_the_newest_calls_are_kept_and_an_import_is_scored_first(calls, monkeypatch):
    monkeypatch.setattr(index, "WINDOW", 2)
    store(turned_away("short", "Hm."))
    Call.objects.filter(external_id="solar").update(scoring_is_bulk=True, scoring_due_at=Now())
    run_now(index_meanings)
    assert CallVectors.objects.count() == len(calls)
    Call.objects.update(scoring_due_at=None)
    run_now(index_meanings)
    assert set(CallVectors.objects.values_list("call__external_id", flat=True)) == {
        "short",
        "booked",
    }


def test_a_blind_call_is_found_without_its_verdict_and_is_in_no_topic(
    calls, client, reviewer, viewer
):
    drawn = store(turned_away("drawn", "I need a refund for the repair."), audit=True)
    run_now(index_meanings)
    for user, count in ((viewer, 5), (reviewer, 4)):
        client.force_login(user)
        unmet = client.get("/?period=all").context["unmet"]
        ((topic, url),) = unmet["topics"]
        assert (topic.unmet.count, unmet["others"], unmet["unindexed"]) == (count, 1, 0)
        assert len(client.get(url).context["lines"]) == count
    nearest, *_ = client.get("/calls/", {"like": f"{calls['refund-2'].pk}:2"}).context["lines"]
    assert (nearest.call_id, nearest.verdict) == (drawn.external_id, None)
    assert "drawn" not in found(client, about="a refund", unmet="true")


def test_results_page_in_order_of_nearness(calls, client, viewer, monkeypatch):
    client.force_login(viewer)
    (line,) = client.get("/calls/?about=a+refund&q=Pruitt").context["lines"]
    assert line.excerpt[0].startswith("I want my money back")
    assert line.url.endswith("#turn-2")
    whole = found(client, about="a refund")
    monkeypatch.setattr("qa.web.paging.keyset_page.__defaults__", (2,))
    after = client.get("/calls/", {"about": "a refund"}).context["page"].after
    assert found(client, about="a refund", after=after) == whole[2:4] != []


def test_from_a_field_and_a_meaning_to_a_criterion_and_a_scenario(page, calls, admin, agent):
    log_in(page, admin)
    page.goto("/calls/")
    rows = page.locator("table.calls tbody tr")
    page.get_by_role("button", name="Fields").click()
    page.get_by_label("Clinic", exact=True).fill("Northside")
    page.get_by_label("Clinic column").check()
    assert_accessible(page)
    page.locator("#fields").get_by_role("button", name="Apply").click()
    expect(rows.locator(".field-cell")).to_have_text(["Northside"] * 5)
    expect(rows.first).to_contain_text("Jul 14, 2026")
    expect(rows.first).to_contain_text("11:00 AM CDT")

    page.get_by_label("Meaning").fill("callers who wanted a refund")
    page.keyboard.press("Enter")
    expect(rows.locator(".field-cell")).to_have_count(4)
    expect(page.locator("#reach")).to_contain_text("6 live calls since Jul 14, 2026")
    rows.get_by_role("link", name="refund-2").click()
    page.locator("#turn-2").hover()
    page.get_by_role("link", name="More like this").click()
    expect(rows).to_have_count(3)

    page.goto("/?period=all")
    page.get_by_label("Break down by").select_option("clinic")
    expect(page.locator("#breakdown tbody th")).to_have_text(["Northside", "Harbour"])
    expect(page.locator("#topics")).to_contain_text("4 of 4 such calls unmet")
    assert_accessible(page)
    overview = page.url
    page.get_by_role("button", name="Draft a scenario").click()
    page.wait_for_url("**/edit/")
    assert Scenario.objects.get(agent=agent).source_call.external_id.startswith("refund")
    expect(page.get_by_label("Description")).to_have_value(re.compile("seen in a real call"))

    page.goto(overview)
    page.get_by_role("link", name="Make a criterion").click()
    page.locator(".rubric-form .primary").first.click()
    page.locator("#change [name=save]").click()
    expect(page.locator("#change")).to_have_count(0)
    *_, criterion = agent.current_rubric().rubric.criteria.values()
    assert set(criterion.examples) == {
        "I want my money back for last week's repair.",
        REQUESTS["refund-2"],
        REQUESTS["refund-3"],
    }
    (met,) = criterion.look_alikes
    assert met in LINES[1]

    german = page.context.browser.new_context(locale="de-DE").new_page()
    log_in(german, admin)
    german.goto(overview)
    expect(german.locator(".page-head")).to_contain_text("14. Juli")
    expect(german.locator(".stat-value").nth(1)).to_have_text(re.compile(r"^\d+,\d$"))
    written = "14 Jul 2026, 16:05:07 | 09:00 to 17:30 | 16:05 UTC | 12:30 | “16:05 UTC”"
    page.locator("h1").evaluate("(h1, text) => h1.innerHTML = `<b>${text}</b>`", written)
    shown = "Jul 14, 2026, 4:05:07 PM | 9:00 AM to 5:30 PM | 4:05 PM UTC | 12:30 | “16:05 UTC”"
    expect(page.locator("h1")).to_have_text(shown)
    german.context.close()
