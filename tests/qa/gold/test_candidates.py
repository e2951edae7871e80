import json
from functools import partial

import pytest

from qa.agents.judges import current_judge, spent_today
from qa.calls.models import Scorecard
from qa.gold import candidates, comparison, runs
from qa.gold.acceptance import accept_judge
from qa.gold.figures import versions_seen
from qa.gold.measurement import measure
from scoring.errors import InputError
from scoring.separate_process import run_within
from tests.support.gold import CLAIM, challenge, reword_price, waive_the_rest
from tests.support.jobs import run_later, run_now
from tests.support.messages_server import fails, says, verdict


@pytest.fixture
def agent(agent):
    agent.judge_kind = "local"
    agent.save()
    return agent


@pytest.fixture
def lenient(messages_server):
    """A Claude that never finds anything."""
    messages_server.respond = lambda request: says(verdict())
    return messages_server


def add(agent, admin, examples=(), kind="claude"):
    return candidates.add_candidate(agent=agent, kind=kind, model="", examples=examples, user=admin)


def run(judge, admin):
    started = runs.start_run(judge=judge, user=admin)
    started.refresh_from_db()
    return started


def resume(started):
    run_later()
    started.refresh_from_db()


def test_a_run_shows_what_a_candidate_fixes_and_breaks_and_changes_no_score(agent, admin, lenient):
    cells = challenge(agent, tp=2, fp=1, tn=1)
    candidate = add(agent, admin)
    assert runs.estimate_run(candidate).cost_usd > 0
    assert not lenient.requests

    finished = run(candidate, admin)
    assert (finished.state, len(lenient.requests), Scorecard.objects.count()) == ("finished", 4, 4)
    assert finished.cost_usd == pytest.approx(spent_today(agent)) != 0
    (side,) = comparison.compare(measure(current_judge(agent)), measure(candidate))
    assert (side.current.false_pass().value, side.candidate.false_pass().value) == (0, 1)
    assert [side.fixed, side.broken] == [[call.pk for call in cells[c]] for c in ("fp", "tp")]
    assert versions_seen(agent) == 2


def test_a_call_on_which_the_judge_never_ends_is_incomplete(agent, admin, monkeypatch):
    def never_ends(*_):
        while True:
            pass

    challenge(agent, tp=1)
    monkeypatch.setattr(runs, "observe", never_ends)
    monkeypatch.setattr(runs, "_IN_THREAD", partial(run_within, 1))
    ended = run(current_judge(agent), admin)
    assert (ended.state, ended.results.get().status) == ("finished", "incomplete")
    assert "The judge failed on 1 call." in ended.note


def test_a_judge_that_seldom_answers_is_called_unfit_and_no_waiver_gets_it_accepted(
    client, agent, admin, chat_server
):
    challenge(agent, tp=3, tn=1)
    chat_server.script(says(verdict()))
    chat_server.respond = lambda request: says("{", stop_reason="max_tokens")
    candidate = add(agent, admin, kind="openai")
    run(candidate, admin)
    candidates.make_current(judge=candidate, user=admin)
    client.force_login(admin)
    assert "unfit: it gave no usable verdict on 3 of 4" in client.get("/calibration/").text
    agent.refresh_from_db()
    waive_the_rest(agent)
    with pytest.raises(InputError, match="unfit"):
        accept_judge(judge=candidate, user=admin)


def test_a_second_run_gives_self_agreement_and_cannot_buy_better_figures(agent, admin, lenient):
    challenge(agent, tp=2)
    candidate = add(agent, admin)
    run(candidate, admin)
    assert comparison.self_agreement(candidate, [CLAIM]) == {}
    claim = {"operation": "book", "turn": 5, "quote": "You are booked"}
    lenient.script(says(verdict(claims=[claim])))
    run(candidate, admin)
    agreement = comparison.self_agreement(candidate, [CLAIM])[CLAIM].agreement
    assert (agreement.count, agreement.total) == (1, 2)
    assert measure(candidate).criteria[CLAIM].leading.assessment.false_pass.count == 2


def test_a_large_set_goes_as_a_message_batch(agent, admin, lenient, monkeypatch):
    monkeypatch.setattr(runs, "BATCH_FROM", 3)
    challenge(agent, tp=3)
    lenient.batches_end = False
    waiting = run(add(agent, admin), admin)
    assert (waiting.state, waiting.batch_id) == ("running", "msgbatch_1")
    with pytest.raises(InputError, match="already running"):
        run(waiting.judge, admin)
    lenient.batches_end = True
    resume(waiting)
    # The three calls read alike, so they are asked about once and share the answer.
    assert (waiting.state, len(lenient.batches), len(lenient.requests)) == ("finished", 1, 1)
    assert waiting.results.exclude(status__in=["pending", "incomplete"]).count() == 3
    assert measure(waiting.judge).not_judged == 0


def test_a_batch_that_may_have_arrived_is_sent_again_only_when_asked(
    agent, admin, lenient, monkeypatch, jobs_wait
):
    def die(run, **fields):
        raise SystemExit

    monkeypatch.setattr(runs, "BATCH_FROM", 3)
    challenge(agent, tp=3)
    started = run(add(agent, admin), admin)
    with monkeypatch.context() as killed:
        killed.setattr(runs, "_update", die)
        with pytest.raises(SystemExit):
            run_now(runs.advance_run, started.pk)
    resume(started)
    assert (started.state, len(lenient.batches)) == ("stopped", 1)
    assert "may have arrived" in started.note
    again = run(started.judge, admin)
    resume(again)
    assert (again.state, len(lenient.batches)) == ("finished", 2)


def test_stopping_a_run_cancels_its_batch_and_counts_what_was_answered(
    agent, admin, lenient, monkeypatch
):
    monkeypatch.setattr(runs, "BATCH_FROM", 3)
    challenge(agent, tp=3)
    lenient.batches_end = False
    stopped = run(add(agent, admin), admin)
    runs.stop_run(run=stopped, user=admin)
    resume(stopped)
    assert lenient.cancelled == ["msgbatch_1"]
    lenient.batches_end = True
    resume(stopped)
    assert (stopped.state, stopped.note, stopped.batch_id) == ("stopped", "Stopped by admin.", "")
    assert spent_today(agent) == pytest.approx(stopped.cost_usd) != 0


def test_an_outage_is_asked_again_rather_than_counted(agent, admin, lenient):
    challenge(agent, tp=2)
    lenient.script(fails(529))
    waiting = run(add(agent, admin), admin)
    assert waiting.note.startswith("Will try again")
    resume(waiting)
    assert (waiting.state, waiting.note, len(lenient.requests)) == ("finished", "", 3)


def test_a_run_says_why_the_judge_failed_and_the_next_run_fills_the_gap(agent, admin, lenient):
    challenge(agent, tp=1)
    lenient.script(fails(401))
    failed = run(add(agent, admin), admin)
    assert failed.note.startswith("The judge failed on 1 call. ")
    assert "key" in failed.note.lower()
    run(failed.judge, admin)
    assert measure(failed.judge).criteria[CLAIM].leading.assessment.confusion.fn.count == 1


def test_the_spending_limit_holds_a_run_and_an_admin_can_stop_it(agent, admin, lenient):
    challenge(agent, tp=1)
    agent.daily_spend_limit_usd = 0
    agent.save()
    held = run(add(agent, admin), admin)
    assert "spending limit" in held.note
    runs.stop_run(run=held, user=admin)
    resume(held)
    assert (held.state, lenient.requests) == ("stopped", [])


def test_an_example_makes_a_new_version_and_never_counts_in_its_test(agent, admin, lenient):
    (example,) = challenge(agent, tp=1, split="examples")["tp"]
    (tested,) = challenge(agent, tp=1)["tp"]
    with pytest.raises(InputError, match="examples split"):
        add(agent, admin, [tested])
    with pytest.raises(InputError, match="takes no examples"):
        add(agent, admin, [example], kind="local")
    taught = add(agent, admin, [example])
    assert taught != add(agent, admin)
    challenge(agent, tp=1, split="examples")
    run(taught, admin)
    assert CLAIM in json.dumps(taught.examples[0]["failed"])
    assert list(measure(taught).criteria[CLAIM].leading.pairs) == [tested.pk]


def test_making_current_is_one_act_and_erasure_reaches_the_examples(agent, admin, lenient):
    (example,) = challenge(agent, tp=1, split="examples")["tp"]
    taught = add(agent, admin, [example])
    candidates.make_current(judge=taught, user=admin)
    agent.refresh_from_db()
    assert current_judge(agent) == taught
    example.delete()
    agent.refresh_from_db()
    taught.refresh_from_db()
    assert agent.judge_examples == taught.examples == []


def test_a_version_that_cannot_run_says_why(agent, admin):
    local = current_judge(agent)
    with pytest.raises(InputError, match="no gold calls"):
        run(local, admin)
    with pytest.raises(InputError, match="ANTHROPIC_API_KEY"):
        candidates.make_current(judge=add(agent, admin), user=admin)
    reword_price(agent)
    with pytest.raises(InputError, match="earlier wording"):
        run(local, admin)
