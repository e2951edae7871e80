import re
from datetime import UTC, datetime
from functools import partial
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup
from django.http import QueryDict
from django.urls import reverse

from qa.agents.judges import current_judge
from qa.calls.models import Call, Scorecard
from qa.calls.storing import store_calls
from qa.demo.calls import sample_calls
from qa.insights.filters import CountedCallFilter
from qa.insights.models import Pattern
from qa.insights.totals import count_all_changes
from qa.reviews.audits import reveal_by_alert
from tests.support.calls import booking, false_booking, store
from tests.support.reviews import review
from tests.support.suite import registered, stored

PAGES = ["/", "/fixes/", "/fixes/bookings/", "/fixes/follow-ups/"]


def soup(client, path):
    response = client.get(path)
    assert response.status_code == 200
    return BeautifulSoup(response.content, "html.parser").main


def text(element):
    return " ".join(element.get_text(" ").split())


def pattern_of(criterion):
    return Pattern.objects.get(criterion=criterion)


@pytest.fixture
def busy_month(agent, reviewer):
    """Every sort of call: reviewed, blind, revealed, unscored and not live."""
    made = sample_calls(70, datetime(2026, 7, 30, tzinfo=UTC), days=40)
    store_calls(agent=agent, calls=[item.call for item in made], audit_rate=0)
    review(agent.calls.exclude(caps=[]).earliest("pk"), reviewer)
    review(agent.calls.exclude(caps=[]).latest("pk"), reviewer, "rejected")
    store(false_booking("blind", agent_version="v2"), audit=True)
    reveal_by_alert([store(false_booking("revealed"), audit=True)])
    store(false_booking("planted"), kind=Call.Kind.CHALLENGE)
    waiting = store(booking("waiting"))
    Call.objects.filter(pk=waiting.pk).update(scorecard=None, status="pending", score=None)


def claimed_counts(page):
    """Each link to the call list, with the number of calls that the page says are behind it."""
    for link in page.select('a[href^="/calls/?"]:not(.chart-marker, .btn)'):
        around = link.find_parent(["td", "li", "div"])
        if link.parent.name == "th":
            around = link.find_parent("tr")
        if found := re.search(
            r"^(?:Calls |Bookings lost |Confirmed by \D+)?(\d+)(?: [a-z\d]|$)(?<! s)", text(link)
        ):
            yield link["href"], int(found[1])
        elif "Points lost" not in text(link):
            words = text(link) if re.search(r"\d (of|call)", text(link)) else text(around)
            found = re.search(r"(\d+) (?:of \d|call)", words)
            assert found or "undefined" in words, f"No count beside {link}"
            yield link["href"], int(found[1]) if found else 0


def test_every_figure_opens_exactly_the_calls_that_it_counts(client, rf, busy_month, reviewer):
    asking = rf.get("/")
    asking.user = reviewer
    client.force_login(asking.user)
    pages = [soup(client, path) for path in PAGES[:3]]
    pages.append(soup(client, pages[1].select_one('a[href^="/fixes/patterns/"]')["href"]))

    claims = {claim for page in pages for claim in claimed_counts(page)}

    assert len(claims) > 250
    for url, count in claims:
        listed = CountedCallFilter(QueryDict(urlsplit(url).query), request=asking)
        assert listed.is_valid(), url
        assert listed.qs.count() == count, url


def test_causes_on_the_page_add_up_and_each_opens_its_calls(client, busy_month, reviewer):
    client.force_login(reviewer)
    card = soup(client, "/fixes/").select_one(".conversion")
    booked, eligible = map(int, re.search(r"(\d+) of (\d+);", text(card)).groups())
    causes = {row.a["href"]: int(row.td.text) for row in card.select("tbody tr")}

    assert len(causes) > 2
    assert sum(causes.values()) == eligible - booked == int(card.tfoot.td.text)
    assert "Eligible calls are" in text(card)
    for url, count in causes.items():
        rows = client.get(url).context["page"].rows
        assert len(rows) == count
        assert all(row.booking_turn for row in rows)


def test_list_names_the_figure_and_refuses_one_that_does_not_exist(client, viewer):
    store(false_booking())
    client.force_login(viewer)
    client.get("/")

    assert "points lost in accuracy" in text(soup(client, "/calls/?counted=accuracy.docked"))
    for name in ("pattern.99999999999999999999.calls", "judge.1", "calls%00"):
        assert client.get(f"/calls/?counted={name}").context["page"].rows == []


def test_pages_are_the_same_whatever_a_blind_calls_verdict(client, agent, reviewer):
    store(false_booking("seen"))
    client.force_login(reviewer)
    client.get("/")
    paths = [*PAGES, pattern_of("false_confirmation").get_absolute_url()]
    paths.append(f"/calls/?counted=pattern.{pattern_of('false_confirmation').pk}.calls")

    def shown_with(call):
        row = store(call, audit=True)
        pages = [re.sub(r'value="\w{64}"', "", str(soup(client, path))) for path in paths]
        row.delete()
        return pages

    assert shown_with(false_booking("blind")) == shown_with(booking("blind"))


def test_pattern_seen_only_in_a_blind_call_does_not_exist_for_a_reviewer(client, agent, reviewer):
    store(false_booking(), audit=True)
    count_all_changes(agent)
    client.force_login(reviewer)

    assert client.get(pattern_of("false_confirmation").get_absolute_url()).status_code == 404
    assert "waiting for a blind audit" in text(soup(client, "/"))


def test_charts_follow_each_new_call_and_are_not_shared_across_roles(client, reviewer, viewer):
    def calls_charted(user):
        client.force_login(user)
        return text(soup(client, "/").select_one(".chart-table td"))

    store(booking("first"))
    assert calls_charted(viewer).startswith("100.0 (1 call)")
    store(false_booking("blind"), audit=True)
    assert "(2 calls" in calls_charted(viewer)
    assert len(client.get("/calls/?counted=calls").context["page"].rows) == 2
    assert calls_charted(reviewer).startswith("100.0 (1 call)")


def test_empty_install_says_how_to_begin(client, admin):
    client.force_login(admin)

    assert reverse("calls:upload") in str(soup(client, "/"))
    assert "No findings in this period" in text(soup(client, "/fixes/"))
    assert "No eligible calls" in text(soup(client, "/fixes/bookings/"))
    assert "Nobody to contact" in text(soup(client, "/fixes/follow-ups/"))


def test_scores_are_provisional_until_the_judge_is_accepted(client, agent, admin):
    store(booking(tool_calls=None))
    client.force_login(admin)

    before = text(soup(client, "/"))
    assert "Provisional" in before
    assert "Capped, at least" in before
    assert "Partly checked 100% (1 of 1" in before

    agent.judge_versions.update(accepted_at=datetime.now(UTC))
    assert "provisional" not in text(soup(client, "/")).lower()


def test_missed_emergency_and_wrong_price_need_a_person(client, agent, reviewer, viewer):
    for name in ("missed_emergency", "invented_price"):
        review(store(booking(name)), reviewer, added=[{"criterion": name, "turns": [3]}])
    client.force_login(viewer)

    urgent, other = soup(client, "/").select(".task")[:2]

    assert text(urgent) == "1 caller had an emergency that the agent missed"
    assert text(other) == "1 caller was wrongly booked or misinformed"
    for shown, callers in (("emergencies", 1), ("", 2)):
        rows = soup(client, f"/fixes/follow-ups/?show={shown}").select("tbody tr")
        assert len(rows) == callers
        assert any("Emergency missed" in text(row) for row in rows)


def test_what_needs_a_person_depends_on_their_role(client, agent, reviewer, viewer):
    store(false_booking("capped"))
    store(booking("drawn"), audit=True)
    Scorecard.objects.update(gaps={})
    current_judge(agent).acceptances.create(action="suspended")

    def tasks(user):
        client.force_login(user)
        return [text(task) for task in soup(client, "/").select(".task")]

    assert tasks(viewer) == ["1 caller was wrongly booked or misinformed"]
    assert tasks(reviewer) == [
        "1 caller was wrongly booked or misinformed",
        "The judge was suspended, so its scores are provisional",
        "1 flagged call is waiting for review",
        "1 call is waiting for a blind audit",
    ]


def test_charts_mark_each_change_of_the_agent_once(client, agent, admin):
    for day, version in ((1, "v1"), (10, "v2"), (20, "v3"), (28, "v3")):
        store(booking(f"c{day}", agent_version=version, started_at=f"2026-07-{day:02}T16:00:00Z"))
    at = partial(datetime, 2026, 7, hour=12, tzinfo=UTC)
    agent.deployments.all().delete()
    deployment = agent.deployments.create(
        method="recorded", state="live", version="v2", live_at=at(9)
    )
    for number, (name, day) in enumerate((("v2", 8), ("gentle", 25)), 1):
        agent.releases.create(
            number=number, kind="promoted", under_test=registered(name), created_at=at(day)
        )
    client.force_login(admin)

    chart = soup(client, "/").select_one('figure[aria-label="Mean score"]')

    marked = {row.select_one(".badge").text: text(row.th) for row in chart.select("tr:has(.badge)")}
    assert marked == {"v2": "9 Jul v2", "v3": "20 Jul v3", "gentle": "25 Jul gentle"}
    assert chart.select_one(f'.chart-marker[href="{deployment.get_absolute_url()}"]')


def test_pattern_shows_the_strongest_scenario_about_its_criterion_and_intent(client, viewer):
    store(false_booking())
    client.force_login(viewer)

    def cover():
        row = soup(client, "/fixes/").select_one(".patterns tbody tr")
        assert "False confirmation" in text(row)
        return text(row.select("td")[-1])

    stored("book-repair")
    stored("cancel-right-visit", tags=["false_confirmation"])
    stored("book-declined", "retired", tags=["false_confirmation"])
    assert cover() == "None"
    stored("book-slow-crm", "draft", tags=["false_confirmation"])
    assert cover() == "Draft"
    stored("book-during-outage", tags=["false_confirmation"])
    assert cover() == "Protected"


def test_caller_stays_on_the_follow_up_list_until_contacted(client, reviewer, viewer):
    call = store(false_booking())
    contacted = reverse("fixes:contacted", args=[call.pk])
    client.force_login(viewer)
    assert call.caller in text(soup(client, PAGES[3]))
    assert client.post(contacted).status_code == 403

    client.force_login(reviewer)
    client.post(contacted, {"note": "<b>Rebooked</b>"})
    assert call.caller not in text(soup(client, PAGES[3]))
    assert "<b>Rebooked</b>" in text(soup(client, f"{PAGES[3]}?show=contacted"))

    client.post(reverse("fixes:reopen", args=[call.pk]))
    assert call.caller in text(soup(client, PAGES[3]))


@pytest.mark.parametrize("path", [*PAGES, "/fixes/patterns/1/"])
def test_stranger_is_sent_to_log_in(client, db, path):
    assert client.get(path).url.startswith("/login/")


def test_queries_do_not_grow_with_the_calls(
    client, busy_month, agent, admin, django_assert_max_num_queries
):
    count_all_changes(agent)
    client.force_login(admin)
    pattern = Pattern.objects.earliest("pk").get_absolute_url()

    for path, most in zip([*PAGES, pattern], (43, 16, 15, 13, 18), strict=True):
        with django_assert_max_num_queries(most):
            assert client.get(path).status_code == 200
