from collections import Counter
from datetime import UTC, date, datetime

import pytest
from django.db.models import Avg

from qa.calls.models import Call
from qa.calls.storing import store_calls
from qa.demo.calls import sample_calls
from qa.insights import totals
from qa.insights.figures import Figures, Prevalence
from qa.insights.models import CountedCall, DayTotal
from qa.insights.periods import Period
from qa.insights.tasks import sweep_changed_calls
from tests.support.calls import booking, false_booking, store
from tests.support.insights import history
from tests.support.jobs import run_now
from tests.support.reviews import audit


def test_totals_equal_a_count_of_the_calls_themselves(agent, monkeypatch):
    monkeypatch.setattr(totals, "BATCH", 7)
    made = sample_calls(60, datetime(2026, 7, 30, tzinfo=UTC), days=25)
    store_calls(agent=agent, calls=[item.call for item in made])

    figures = history(agent).overall

    scored = agent.calls.filter(status="scored")
    assert figures.calls == 60
    assert figures.mean().value == pytest.approx(scored.aggregate(mean=Avg("score"))["mean"])
    assert figures.named("band") == Counter(call.band for call in scored)
    assert figures.named("outcome") == Counter(call.outcome for call in scored)
    assert figures.named("cap") == Counter(cap for call in scored for cap in call.caps)


def test_challenge_calls_stay_out_of_the_figures(agent):
    store(false_booking(), kind=Call.Kind.CHALLENGE)

    assert history(agent).overall.calls == 0


def test_call_that_moves_to_another_day_is_counted_once(agent):
    call = store(booking())
    history(agent)

    Call.objects.filter(pk=call.pk).update(started_at="2026-07-20T23:59:00Z")
    history(agent)

    assert [(total.day.day, total.counts["calls"]) for total in DayTotal.objects.all()] == [(20, 1)]


def test_deleted_call_leaves_nothing_behind(agent):
    call = store(false_booking())
    history(agent)

    call.delete()
    run_now(sweep_changed_calls)

    assert not DayTotal.objects.exists()
    assert not CountedCall.objects.exists()


def test_call_awaiting_audit_is_in_no_figure_that_a_reviewer_sees(agent, reviewer, viewer):
    call = store(false_booking(), audit=True)

    blind = history(agent, reviewer)
    assert (blind.overall.counts, blind.withheld) == (Counter(), 1)
    assert history(agent, viewer).overall.cap_state("capped").count == 1

    audit(call, reviewer, false_confirmation="fail")
    assert history(agent, reviewer).overall.cap_state("capped").count == 1


def test_unchecked_cap_never_counts_as_clean(agent):
    store(false_booking("caught"))
    store(booking("unrecorded", tool_calls=None))

    figures = history(agent).overall

    cap = figures.cap("false_confirmation")
    assert (cap.rate.count, cap.rate.total, cap.unchecked) == (1, 1, 1)
    assert figures.named("caps") == {"capped": 1, "undecided": 1}


def test_cap_that_is_mostly_unchecked_has_only_a_floor():
    seldom_checked = Prevalence(found=5, clear=0, unchecked=95)

    assert str(seldom_checked) == "at least 5% (5 of 100)"
    assert seldom_checked.rate.high == 1


def test_page_leaves_a_long_backlog_to_the_worker(agent, monkeypatch):
    monkeypatch.setattr(totals, "COUNTED_WHILE_WAITING", 1)
    store(booking("one"))
    store(booking("two"))

    assert not totals.catch_up(agent)
    run_now(sweep_changed_calls)
    assert totals.catch_up(agent)


def test_mean_has_students_interval():
    # Scores of 80, 90 and 85: a standard deviation of 5, and t(2) = 4.303.
    counts = Counter({"score.calls": 3, "score.lost": 450, "score.squares": 72_500})

    assert Figures(counts).mean().interval == "72.6 to 97.4"


def test_latency_percentiles_are_of_replies():
    figures = Figures(Counter({"latency_ms.800": 18, "latency_ms.1000": 1, "latency_ms.6000": 1}))

    assert (figures.latency_s(0.5), figures.latency_s(0.95)) == (0.8, 1)
    assert Figures(Counter()).latency_s(0.5) is None


@pytest.mark.parametrize("days", [1, 7, 31, 32, 56, 365, 739_000])
def test_steps_cover_each_day_once(days):
    period = Period.ending(date(2026, 7, 31), days=days)

    steps = period.steps()

    assert sum(step.days for step in steps) == days
    assert len(steps) <= 31
    assert all(int(period.place(step.first)) == index for index, step in enumerate(steps))
