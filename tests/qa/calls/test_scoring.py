from datetime import timedelta

import pytest
from django.utils import timezone

from qa.agents.judges import current_judge, spent_today
from qa.agents.services import save_rubric
from qa.calls import scoring
from qa.calls.exports import export_batch
from qa.calls.models import Call, Scorecard
from qa.calls.rescoring import outdated_calls, rescore
from qa.calls.rows import load_call
from qa.calls.scoring import sweep_unscored_calls
from qa.calls.storing import store_calls, store_evidence
from scoring.evidence import read_evidence
from scoring.judges.local.judge import LocalJudge
from scoring.score import build_scorecard, score_call
from tests.support.calls import CREATE_JOB, booking, false_booking, store
from tests.support.endless import loops, never_ends
from tests.support.jobs import run_now
from tests.support.messages_server import fails, says, verdict
from tests.support.reviews import review


def edit_rubric(agent, old, new):
    text = agent.current_rubric().text
    assert old in text
    return save_rubric(agent=agent, text=text.replace(old, new, 1), user=None)


def fall_due(call):
    Call.objects.filter(pk=call.pk).exclude(scoring_due_at=None).update(
        scoring_due_at=timezone.now() - timedelta(seconds=1)
    )
    run_now(sweep_unscored_calls)
    call.refresh_from_db()


def test_a_stored_scorecard_is_the_one_that_scoring_gave(agent):
    call = store(false_booking())
    expected = score_call(false_booking(), agent.current_rubric().rubric, LocalJudge())
    assert call.scorecard.to_plain(call) == expected
    assert (call.score, call.caps[0], call.is_provisional) == (
        expected.score,
        "false_confirmation",
        True,
    )


def test_a_deduction_cites_the_rows_of_its_turns(agent):
    deduction = store(false_booking()).scorecard.deductions.get(criterion="false_confirmation")
    assert deduction.turns.get().text.startswith("You are booked")


def test_rescoring_adds_a_scorecard_and_keeps_the_old_one(agent, admin):
    call = store(false_booking())
    first = call.scorecard
    assert rescore(agent=agent, user=admin) == 0

    edited = edit_rubric(agent, "task: 35", "task: 5")
    assert rescore(agent=agent, user=admin) == 1
    call.refresh_from_db()
    assert list(call.scorecards.order_by("pk")) == [first, call.scorecard]
    assert call.scorecard.rubric_version == edited
    assert call.scorecard.uncapped_score != first.uncapped_score
    assert not outdated_calls(agent).exists()


@pytest.mark.parametrize("evidence_first", [True, False])
def test_evidence_joins_its_call_by_alias_in_either_order(agent, evidence_first):
    record = {key: CREATE_JOB[key] for key in ("name", "arguments", "result")}
    evidence = read_evidence({"call_sid": "CA1", "tool_calls": [record]})
    if evidence_first:
        assert store_evidence(agent=agent, evidence=evidence) is None
    call = store(false_booking(aliases=["CA1"]))
    for _ in range(2):
        store_evidence(agent=agent, evidence=evidence)

    call.refresh_from_db()
    assert (call.outcome, call.tool_calls.count()) == ("booked", 3)
    assert "false_confirmation" not in call.caps
    assert call.scorecards.count() == (1 if evidence_first else 2)


def test_late_evidence_never_renumbers_tool_calls(agent):
    call = store(booking())
    for name, at in [
        ("send_text", "2026-07-14T16:05:00Z"),
        ("create_lead", "2026-07-14T16:01:00Z"),
    ]:
        post = {"call_id": "c-1", "tool_calls": [{"name": name, "at": at}]}
        store_evidence(agent=agent, evidence=read_evidence(post))
    names = [tool_call.name for tool_call in load_call(call).tool_calls]
    assert names[2:] == ["create_job", "send_text", "create_lead"]


def test_a_service_record_counts_once_when_the_platforms_copy_comes_later(agent):
    store(false_booking())
    record = {key: CREATE_JOB[key] for key in ("name", "arguments", "result")}
    store_evidence(agent=agent, evidence=read_evidence({"call_id": "c-1", "tool_calls": [record]}))
    call = store(booking())
    assert (call.tool_calls.count(), call.caps) == (3, [])


def test_work_that_newer_evidence_overtook_is_dropped(agent, monkeypatch):
    observe = LocalJudge.observe
    posts = [{"call_id": "c-1", "final_state": {"outcome": "lead"}}]

    def observe_while_evidence_arrives(self, call, rubric):
        if posts:
            store_evidence(agent=agent, evidence=read_evidence(posts.pop()))
        return observe(self, call, rubric)

    monkeypatch.setattr(LocalJudge, "observe", observe_while_evidence_arrives)
    assert store(booking()).scorecards.get().supplied_outcome == "lead"


def test_a_new_cap_reopens_a_reviewed_call_and_keeps_its_review(agent, reviewer):
    call = store(booking())
    saved = review(call, reviewer)
    twin = {**CREATE_JOB, "id": "second", "result": {"status": "job_created", "job_id": 2}}
    records = [
        {key: record.get(key) for key in ("name", "arguments", "result", "id")}
        for record in (CREATE_JOB, twin)
    ]
    store_evidence(agent=agent, evidence=read_evidence({"call_id": "c-1", "tool_calls": records}))
    call.refresh_from_db()
    assert (call.caps, call.review_state) == (["duplicate_write"], "reopened")
    assert call.severity is not None
    assert call.reviews.get() == saved


def break_checks(monkeypatch, call_id):
    def build(call, *args, **kwargs):
        return 1 / 0 if call.id == call_id else build_scorecard(call, *args, **kwargs)

    monkeypatch.setattr(scoring, "build_scorecard", build)


def test_one_call_that_breaks_a_check_does_not_hold_up_the_others(agent, reviewer, monkeypatch):
    break_checks(monkeypatch, "odd")
    odd, fine = store(booking("odd")), store(booking("fine"))
    assert (odd.status, fine.status) == ("incomplete", "scored")
    assert odd.scoring_due_at > timezone.now()
    assert odd.scorecard.coverage["checked"] == 0
    assert review(odd, reviewer).call == odd


def test_a_call_that_runs_too_long_is_set_aside_and_can_still_be_read(
    agent, admin, client, monkeypatch
):
    monkeypatch.setattr(scoring, "ALONE_LIMIT_S", 0.1)
    huge = booking("huge")
    turns = (*huge.turns, huge.turns[1].model_copy(update={"text": "Hello there. " * 80_000}))
    store_calls(
        agent=agent, calls=[huge.model_copy(update={"turns": turns}), booking()], audit_rate=0
    )

    huge, ordinary = Call.objects.order_by("pk")
    assert (ordinary.status, huge.status, huge.scoring_due_at) == ("scored", "incomplete", None)
    assert ordinary.scorecard_id < huge.scorecard_id
    assert huge.severity is not None
    client.force_login(admin)
    assert "so the call was set aside" in client.get(huge.get_absolute_url()).text
    assert export_batch([huge])[0]["turns"][-1]["text"] == turns[-1].text


def test_calls_whose_claim_lapsed_are_tried_alone(agent, messages_server, monkeypatch):
    messages_server.respond = lambda request: says(verdict())
    calls = [store(booking(name)) for name in ("bystander", "endless", "fatal")]
    before = calls[0].scorecard.to_plain(calls[0])
    monkeypatch.setattr(scoring, "ALONE_LIMIT_S", 2)
    monkeypatch.setattr(scoring, "build_scorecard", never_ends)
    Call.objects.update(scoring_due_at=timezone.now())
    assert len(scoring._claim(agent, False, alone=False).rows) == 3  # Its worker then died.
    Call.objects.update(scoring_due_at=timezone.now())
    Call.objects.filter(external_id="fatal").update(scoring_attempts=scoring.MOST_ATTEMPTS)
    run_now(sweep_unscored_calls)

    bystander, endless, fatal = Call.objects.order_by("pk")
    assert (bystander.scorecards.count(), bystander.scorecard.to_plain(bystander)) == (2, before)
    assert "took over 2 seconds" in endless.scorecard.status_reason
    assert endless.scorecard.verdict is not None
    assert "cut short 3 times" in fatal.scorecard.status_reason
    assert not Call.objects.exclude(scoring_due_at=None).exists()


def test_a_small_call_that_hangs_a_check_lets_its_batch_go_on(agent, monkeypatch):
    monkeypatch.setattr(scoring, "IN_BATCH_LIMIT_S", 1)
    monkeypatch.setattr(scoring, "ALONE_LIMIT_S", 0.1)
    monkeypatch.setattr(scoring, "build_scorecard", loops)
    store_calls(agent=agent, calls=[booking("endless"), booking()], audit_rate=0)

    endless, other = Call.objects.order_by("pk")
    assert (other.status, endless.status, endless.scoring_due_at) == ("scored", "incomplete", None)
    assert other.scorecard_id < endless.scorecard_id


def test_a_long_call_scored_alone_gets_the_scorecard_that_it_would_in_a_batch(agent, monkeypatch):
    monkeypatch.setattr(scoring, "ORDINARY_CHARACTERS", 10)
    call = store(false_booking())
    expected = score_call(false_booking(), agent.current_rubric().rubric, LocalJudge())
    assert (call.scorecard.to_plain(call), call.scoring_attempts) == (expected, 0)


class TestWithClaude:
    def test_new_weights_cost_no_request(self, agent, admin, messages_server):
        messages_server.respond = lambda request: says(verdict())
        call = store(booking())
        judge, spent = current_judge(agent), spent_today(agent)

        edit_rubric(agent, "task: 35", "task: 30")
        rescore(agent=agent, user=admin)
        assert (len(messages_server.requests), call.scorecards.count()) == (1, 2)
        assert (current_judge(agent), spent_today(agent)) == (judge, spent)
        assert judge.kind == "claude"
        assert spent > 0

    def test_a_failing_judge_is_retried_and_then_the_call_goes_to_a_person(
        self, agent, messages_server
    ):
        messages_server.respond = lambda request: fails(400)
        call = store(booking())
        assert (call.status, call.score, call.severity) == ("incomplete", None, None)
        fall_due(call)
        assert (call.status, call.scoring_due_at) == ("incomplete", None)
        assert call.severity is not None

    def test_a_crashing_check_pays_once_and_ends_as_incomplete(
        self, agent, messages_server, monkeypatch
    ):
        messages_server.respond = lambda request: says(verdict())
        break_checks(monkeypatch, "c-1")
        call = store(booking())
        fall_due(call)
        assert (call.status, call.scoring_failures, call.scoring_due_at) == ("incomplete", 2, None)
        assert call.severity is not None

        break_checks(monkeypatch, "none")
        rescore(agent=agent, user=None)
        call.refresh_from_db()
        assert (call.status, len(messages_server.requests)) == ("scored", 1)

    def test_a_retry_that_succeeds_replaces_the_incomplete_scorecard(self, agent, messages_server):
        messages_server.script(fails(400), says(verdict()))
        call = store(booking())
        fall_due(call)
        assert list(Scorecard.objects.order_by("pk").values_list("status", flat=True)) == [
            "incomplete",
            "scored",
        ]

    def test_calls_wait_once_the_daily_limit_is_spent(self, agent, messages_server):
        messages_server.respond = lambda request: says(verdict())
        agent.daily_spend_limit_usd = 0
        agent.save()
        call = store(booking())
        assert (call.status, messages_server.requests) == ("pending", [])

        agent.daily_spend_limit_usd = 1
        agent.save()
        fall_due(call)
        assert call.status == "scored"
