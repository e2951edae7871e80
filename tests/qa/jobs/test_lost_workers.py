"""Each kind of job is cut off at one write after another, and must still do its work once."""

import json
from contextlib import suppress
from itertools import count

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.utils import timezone

from qa.agents.elevenlabs import link_elevenlabs
from qa.agents.judges import current_judge
from qa.agents.models import Agent
from qa.agents.secrets import set_secret
from qa.alerts.outbox import send_message
from qa.calls.models import Call, Scorecard
from qa.calls.storing import store_calls
from qa.fixes.drafts import request_draft
from qa.fixes.shipments import deploy
from qa.gold.runs import start_run
from qa.ingest.backfills import start_backfill
from qa.ingest.models import Delivery
from qa.ingest.recordings import request_recording
from qa.ingest.uploads import accept_uploads
from qa.insights.totals import count_all_changes
from qa.jobs.models import Job
from qa.jobs.runner import run_next
from qa.releases.runner import queue_gate_run
from qa.scenarios.prompt_cases import request_cases
from qa.scenarios.trials import request_trial
from qa.scenarios.under_test import set_baseline
from tests.support.calls import booking, store
from tests.support.fixes import Line, deploy_to_elevenlabs, gate, gate_on_v1
from tests.support.gold import challenge
from tests.support.jobs import no_worker
from tests.support.messages_server import says
from tests.support.releases import opened
from tests.support.reviews import review
from tests.support.suite import registered, stored
from tests.support.vendor_server import Reply
from tests.support.webhooks import SECRET, conversation, deliver, silence


class Killed(BaseException):
    pass


def finish_despite_kills(ask):
    """Ask for the work. Then each worker dies at a later write than the last, until one is done."""
    with no_worker():
        asked = ask()
        for lives in range(2, 200):
            writes = count(1)

            def mortal(execute, sql, *rest, lives=lives, writes=writes):
                is_write = sql.lstrip().startswith(("INSERT", "UPDATE", "DELETE", "WITH"))
                if is_write and next(writes) > lives:
                    raise Killed
                return execute(sql, *rest)

            with suppress(Killed), connection.execute_wrapper(mortal):
                while run_next(Job.objects.all()):
                    pass
                assert lives > 2
                assert not Job.objects.exclude(problem="")
                return asked
            transaction.set_rollback(False)
            now = timezone.now()
            Job.objects.filter(state="running").update(due_at=now, attempts=0)
            Call.objects.exclude(scoring_due_at=None).update(scoring_due_at=now, scoring_attempts=0)
            Delivery.objects.exclude(due_at=None).update(due_at=now, attempts=0)
    raise AssertionError("It never ended.")


def test_calls_from_every_source_are_stored_and_scored_once(agent, admin, elevenlabs):
    set_secret(agent=agent, name="elevenlabs_secret", value=SECRET, user=None)
    link_elevenlabs(agent=agent, agent_id="agent_1", api_key=elevenlabs.api_key, user=None)
    listed = {"conversations": [{"conversation_id": "fetched"}]}
    elevenlabs.route("GET", "/conversations", lambda _: listed)
    elevenlabs.route("GET", "/conversations/{name}", lambda _, name: conversation(name)["data"])
    file = SimpleUploadedFile("a.json", json.dumps(booking("uploaded").to_json()).encode())

    finish_despite_kills(lambda: store_calls(agent=agent, calls=[booking("stored")]))
    finish_despite_kills(lambda: deliver("elevenlabs", conversation("delivered")))
    finish_despite_kills(lambda: accept_uploads(agent=agent, user=admin, files=[file]))
    finish_despite_kills(lambda: start_backfill(agent=agent, days=1, user=None))

    scored = Scorecard.objects.filter(status="scored").values_list("call__external_id", flat=True)
    assert sorted(scored) == ["delivered", "fetched", "stored", "uploaded"]
    ended = agent.uploads, agent.backfills, agent.deliveries
    assert [rows.get().status for rows in ended] == ["done", "done", "read"]


def test_a_judge_run_ends_with_one_result_a_call(agent, admin):
    challenge(agent, tp=1, tn=1)
    run = finish_despite_kills(lambda: start_run(judge=current_judge(agent), user=admin))
    run.refresh_from_db()
    assert (run.state, [it.status for it in run.results.all()]) == ("finished", ["scored"] * 2)


def test_a_trial_keeps_one_run(db):
    scenario, under_test = stored("question-hours"), registered("v2")
    finish_despite_kills(lambda: request_trial(scenario=scenario, under_test=under_test, user=None))
    assert scenario.runs.get().status == "passed"


def test_a_gate_run_comes_to_one_verdict(db):
    gate_on_v1()
    gate_run = opened("v2")
    finish_despite_kills(lambda: queue_gate_run(gate_run=gate_run, user=None))
    assert gate_run.evaluations.get().verdict == "pass"


def test_a_fix_is_drafted_once_and_deployed_once(admin, messages_server, elevenlabs):
    Agent.objects.update(judge_kind="local")
    gate_on_v1()
    (line := Line()).calls("x")
    review(Call.objects.get(), admin)
    count_all_changes(line.agent)
    fix, edit = line.fix(admin), {"old": "move: soonest", "new": "move: as_described"}
    messages_server.respond = lambda _: says({"rationale": "It guessed.", "edits": [edit]})

    finish_despite_kills(lambda: request_draft(fix=fix, user=admin))
    assert fix.drafts.get().state == "ready"

    gate(fix, admin)
    deploy_to_elevenlabs(elevenlabs, admin)
    finish_despite_kills(lambda: deploy(fix=fix, user=admin))
    assert line.agent.deployments.get().state == "live"
    assert sum(request.method == "PATCH" for request in elevenlabs.requests) == 1


def test_an_alert_is_never_lost(chat):
    message = chat.channel.messages.create(subject="News", body="It is back.")
    finish_despite_kills(lambda: send_message.enqueue(message.pk))
    assert chat.channel.messages.get().sent_at


def test_cases_from_a_prompt_are_drafted_once(agent, admin, messages_server):
    set_baseline(under_test=registered("claude"))
    case = dict.fromkeys(("must_write", "must_not_write", "never_says", "never_fires"), ())
    case |= {"name": "Price", "rule": "Never guess a price.", "intent": "question"}
    case |= {"after_hours": False, "lines": ["What does it cost?"], "says": ["on site"]}
    messages_server.respond = lambda _: says({"cases": [case]})
    finish_despite_kills(lambda: request_cases(agent=agent, user=admin))
    assert agent.scenarios.get().name == "price"


def test_a_recording_is_fetched_checked_and_outlined(agent, admin, elevenlabs):
    link_elevenlabs(agent=agent, agent_id="agent_1", api_key=elevenlabs.api_key, user=None)
    elevenlabs.route("GET", "/conversations/{name}/audio", lambda _, name: Reply(silence(1)))
    call = store(booking(metadata={"source": "elevenlabs"}))
    finish_despite_kills(lambda: request_recording(call=call, user=admin))
    recording = agent.recordings.get()
    assert (recording.status, recording.check_due_at) == ("stored", None)
    assert recording.outline
