"""The pages say how much of a call was checked, what was left, and what would cover it."""

import re
from html import unescape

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
