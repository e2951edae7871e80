"""The pages say how much of a call was checked, what was left, and what would cover it."""

import csv
import io
import re
from html import unescape

from qa.agents.services import save_rubric
from scoring.scorecard import DIMENSIONS
from scoring.scorecard_text import scorecard_text
from tests.support.api import api_client, results
from tests.support.calls import booking, store
from tests.support.reviews import review
from tests.support.scorecards import FAILED_WRITE, UNREAD_LANGUAGE, give_scorecard

GAPS = {"rule_missed": "no_policy", "slow_turn": "no_timings", "dead_air": "no_timings"}
STEP = "Add the agent's instructions, or your rules."


def read(client, user, url):
    """A page's words, and its links by their words."""
    client.force_login(user)
    html = unescape(client.get(url).text)
    links = {text: href for href, text in re.findall(r'<a [^>]*href="([^"]*)"[^>]*>([^<]*)', html)}
    return " ".join(re.sub(r"<[^>]*>", " ", html).split()), links


def test_review_screen_counts_the_checks_and_names_the_step(agent, client, admin, reviewer):
    fields = {"gaps": GAPS, "deductions": [FAILED_WRITE], "inferred_tools": ["create_job"]}
    url = give_scorecard(store(booking()), **fields).get_absolute_url()
    text, links = read(client, admin, url)
    assert f"17 of 20 made. No policy is known. {STEP}" in text
    assert "The source has no response times: slow" in text
    assert "rests on a tool's inferred meaning" in text
    assert "Meaning inferred create_job" in text
    assert client.get(links[STEP]).status_code == 200
    text, links = read(client, reviewer, url)
    assert STEP in text
    assert STEP not in links


def test_scorecard_from_before_coverage_claims_none(agent, client, admin):
    call = give_scorecard(store(booking()), coverage=None, unchecked=["rule_missed"])
    text, _ = read(client, admin, call.get_absolute_url())
    assert "Not counted when this call was scored; 1 left" in text
    assert "The reason was not recorded" in text


def test_unreadable_language_is_queued_only_with_a_finding(agent, client, reviewer):
    clean = give_scorecard(store(booking("clean")), **UNREAD_LANGUAGE)
    faulty = give_scorecard(store(booking("faulty")), **UNREAD_LANGUAGE, deductions=[FAILED_WRITE])
    assert clean.severity is None
    assert faulty.severity is not None
    text, _ = read(client, reviewer, faulty.get_absolute_url())
    assert "The booking was refused." in text
    assert "cannot read this language (ja). Choose a model judge." in text


def test_review_does_not_turn_a_partly_checked_call_into_praise(agent, reviewer):
    assert review(give_scorecard(store(booking()), gaps=GAPS), reviewer).band == "partly_checked"


def listed(client, url):
    return [line.call_id for line in client.get(url).context["lines"]]


def exported(client):
    text = client.post("/calls/export/", {"format": "csv"}).getvalue().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_overview_gives_coverage_beside_means_and_opens_what_blocks_it(agent, client, admin):
    give_scorecard(store(booking("whole")))
    give_scorecard(store(booking("partly")), gaps=GAPS)
    give_scorecard(store(booking("old")), coverage=None)
    for name in ("ja-1", "ja-2"):
        give_scorecard(store(booking(name)), **UNREAD_LANGUAGE)
    text, links = read(client, admin, "/")
    assert "92% of checks made, not counted on 1 call" in text
    assert "Latency 100.0 3 calls; 100.0 to 100.0; 50% fully checked" in text
    assert f"No policy is known, so 1 call missed some checks. {STEP}" in text
    assert "The source has no response times, so 1 call missed" in text
    assert listed(client, links["2 calls"]) == ["ja-2", "ja-1"]
    assert listed(client, "/calls/?band=partly_checked") == ["partly"]


def test_blind_call_does_not_show_in_what_blocks_coverage(agent, client, reviewer, viewer):
    give_scorecard(store(booking("open")))
    give_scorecard(store(booking("blind"), audit=True), gaps=GAPS)
    assert "No policy is known" in read(client, viewer, "/")[0]
    text, _ = read(client, reviewer, "/")
    assert "No policy is known" not in text
    assert "100% of checks made" in text
    assert listed(client, "/calls/?counted=gap.no_policy") == []


def test_coverage_reaches_the_export_the_api_and_the_terminal(agent, client, viewer):
    fields = {"gaps": GAPS, "deductions": [FAILED_WRITE], "inferred_tools": ["create_job"]}
    call = give_scorecard(store(booking()), **fields)
    client.force_login(viewer)
    (row,) = exported(client)
    assert (row["band"], row["checked"], row["applicable"]) == ("partly_checked", "17", "20")
    assert "rule_missed: no_policy" in row["gaps"]
    (card,) = results(api_client(viewer), "scorecards/", current="true")
    assert (card["coverage"], card["gaps"]) == ({"checked": 17, "applicable": 20}, GAPS)
    assert card["deductions"][0]["basis"] == "inference"
    text = scorecard_text(call.scorecard.to_plain(call), booking(), agent.current_rubric().rubric)
    assert text.startswith("c-1  100.0 partly checked\n")
    assert f"Checks made: 17 of 20. To check more: {STEP}" in text
    assert "Unchecked: slow_turn, dead_air. The source has no response times." in text


OWN_RUBRIC = """
extends: general
weights: {booking: 10}
criteria:
  no_offer: {title: No offer, dimension: booking, decided_by: judge, wording: None., points: 30}
outcomes:
  renewed: {conversion: true}
operations:
  renew: {wording: A plan was renewed., outcome: renewed}
intents:
  renewal: {wording: The caller wants to renew., operations: [renew]}
"""


def test_own_outcomes_and_dimensions_are_filtered_counted_and_exported(agent, client, viewer):
    save_rubric(agent=agent, text=OWN_RUBRIC, user=None)
    lost = FAILED_WRITE.model_copy(update={"criterion": "no_offer", "dimension": "booking"})
    own = {"intent": "renewal", "dimensions": dict.fromkeys(DIMENSIONS, 100) | {"booking": 70}}
    give_scorecard(store(booking("won")), outcome="renewed", deductions=[lost], **own)
    give_scorecard(store(booking("lost")), outcome="declined", intent="renewal")
    text, links = read(client, viewer, "/")
    assert "Conversion 50% 1 of 2" in text
    assert "Booking 70.0 1 call" in text
    assert "Renewed" in text
    assert listed(client, links["1 with findings"]) == ["won"]
    assert [row["dimension_booking"] for row in exported(client)] == ["", "70.0"]
    assert listed(client, "/calls/?dimension=booking") == ["won"]
    assert '<option value="renewed">' in client.get("/calls/").text

    save_rubric(agent=agent, text="extends: general", user=None)
    assert listed(client, "/calls/?outcome=renewed") == ["won"]
    assert "Booking 70.0 1 call" in read(client, viewer, "/")[0]
