"""From a judge that misses a cap to a release gated by its accepted successor, over HTTP."""

import pytest
from django.urls import reverse

from qa.agents.judges import current_judge
from qa.releases.remote import briefing
from scoring.gate.protocol import Briefing
from scoring.judges import make_judge
from tests.support.calls import LINES, false_booking
from tests.support.gold import CLAIM, challenge, store_many, waive_the_rest
from tests.support.messages_server import says, verdict
from tests.support.releases import gated, small_suite
from tests.support.reviews import review

DRAFTED, EDITED = "Booked is a claim.", "Saying that a visit is booked is a claim."


def obliging(request):
    """A model that hears the claim only once a guideline, as the admin edited it, says to."""
    system, *_, user = (str(message["content"]) for message in request["messages"])
    if "Write a guideline" in system:
        return says({"guideline": DRAFTED})
    hears = EDITED in system and LINES[4] in user.rpartition("<call>")[2]
    return says(verdict(claims=[{"operation": "book", "turn": 5, "quote": LINES[4]}] * hears))


@pytest.mark.django_db(transaction=True)
def test_score_review_improve_compare_accept_and_gate(client, agent, admin, chat_server):
    def post(name, pk, **data):
        return client.post(reverse(f"calibration:{name}", args=[pk]), data, follow=True)

    chat_server.respond = obliging
    client.force_login(admin)
    first = current_judge(agent)
    (call,) = store_many(agent, false_booking, 1, split="development")
    assert (first.kind, call.scorecard.caps) == ("openai", [])
    review(call, admin, added=[{"criterion": CLAIM, "turns": [5], "reason": "Nothing was booked"}])
    challenge(agent, tp=39, tn=1)
    waive_the_rest(agent)
    assert "cannot be accepted yet: False confirmation (rejected)" in post("accept", first.pk).text

    assert DRAFTED in post("improve", first.pk).text
    judge = post("improvement", first.improvements.get().pk, **{CLAIM: EDITED}).context["judge"]
    page = post("run", judge.pk)
    (balance,) = page.context["balances"]
    assert (balance.calls, balance.current_errors, balance.candidate_errors) == (40, 39, 0)
    assert "A real gain" in page.text
    assert "used for 2 versions, in 1 run." in page.text

    post("make_current", judge.pk)
    agent.refresh_from_db()
    waive_the_rest(agent)
    post("accept", judge.pk)
    assert current_judge(agent).is_accepted

    small_suite()
    chat_server.requests.clear()
    gate_run = gated("v2", records_only=False)
    assert (gate_run.judge, gate_run.verdict) == (judge, "pass")
    assert all(EDITED in str(request["messages"][0]) for request in chat_server.requests)
    # A runner on another machine rebuilds the same version.
    sent = Briefing.model_validate_json(briefing(gate_run).model_dump_json()).judge
    rebuilt = make_judge(sent.kind, model=sent.model, lessons=sent.lessons, mask=sent.mask)
    assert rebuilt.version(agent.current_rubric().rubric) == judge.version
