import pytest

from qa.calls.models import Call, SourceEvent
from qa.calls.storing import store_calls
from qa.scenarios.promotion import promote_worst
from scoring.errors import InputError
from tests.support import timings
from tests.support.calls import store
from tests.support.insights import history
from tests.support.reviews import review

JULY = {"started_at": "2026-07-14T16:00:00Z", "agent_version": "v1"}


def heard(call_id, reply_at, **fields):
    turns = timings.caller(0, 2), timings.agent(reply_at, reply_at + 6)
    return timings.timed(*turns, id=call_id, **JULY | fields)


def test_the_overview_counts_only_what_was_measured(agent, admin, client):
    store(heard("quick", 3, latency_parts_ms={"model": 400}))
    store(heard("slow", 10, latency_parts_ms={"model": 2000}))
    store(timings.timed(timings.caller(), timings.agent(), id="untimed", **JULY))
    figures = history(agent).overall

    assert (figures.latency_s(0.5), figures.latency_s(0.95), figures.timed_turns()) == (1, 8, 2)
    means = [figures.voice(name) for name in ("model", "dead_air_s", "overlaps", "stop_ms")]
    assert [(mean.calls, mean.value) for mean in means] == [(2, 1200), (2, 4), (2, 0), (0, None)]

    client.force_login(admin)
    page = client.get("/", {"from": "2026-07-01", "to": "2026-07-31"}, follow=True).text
    assert "1.20 s (2 calls)" in page
    listed = client.get("/calls/", {"counted": "voice.overlaps.calls"}).text
    assert ("quick" in listed, "untimed" in listed) == (True, False)


def test_a_call_from_before_timings_were_kept_gains_them_when_it_is_sent_again(agent):
    store(timings.timed(timings.caller(), timings.agent(), id="old", **JULY))
    SourceEvent.objects.update(reading=1)

    results = [store_calls(agent=agent, calls=[heard("old", 1)])[0].result for _ in range(2)]

    assert results == ["updated", "duplicate"]
    assert Call.objects.get().criteria == ["talks_over"]


def test_talking_over_makes_no_scenario_that_could_never_pass(agent, admin):
    review(call := store(heard("over", 1)), admin)

    with pytest.raises(InputError, match="played as text"):
        promote_worst(call=call, user=admin)
